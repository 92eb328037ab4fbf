import { PackagePage } from '@/components/kbart/package-page'

export const metadata = { title: 'KBART package' }

export default async function Page({ params }: { params: Promise<{ id: string }> }) {
  return <PackagePage {...(await params)} />
}
