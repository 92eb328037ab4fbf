import Image from 'next/image'

export function Logo() {
  return (
    <span className="flex items-center gap-2 text-[15px] font-semibold tracking-tight">
      <Image src="/icon.svg" alt="" width={22} height={22} unoptimized priority /> Millrace
    </span>
  )
}
