import clsx from 'clsx'
import { ChevronRight } from 'lucide-react'
import { type ReactNode, useState } from 'react'

interface DisclosureProps {
  summary: ReactNode
  className?: string
  children: ReactNode
}

/** Renders what it holds only while it is open: the whole API is many thousands of fields. */
export function Disclosure({ summary, className, children }: DisclosureProps) {
  const [isOpen, setIsOpen] = useState(false)
  return (
    <details onToggle={({ currentTarget }) => setIsOpen(currentTarget.open)}>
      <summary className={clsx('flex cursor-pointer list-none items-start gap-2', className)}>
        <ChevronRight className={clsx('mt-0.5 size-3.5 shrink-0 text-muted', isOpen && 'rotate-90')} />
        {summary}
      </summary>
      {isOpen && children}
    </details>
  )
}
