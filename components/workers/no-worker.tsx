import type { ReactNode } from 'react'
import { Notice } from '@/components/ui/states'

export function NoWorker({ action }: { action?: ReactNode }) {
  return (
    <Notice tone="bad" title="No worker is running" action={action}>
      Messages are accepted and kept, but nothing is delivered or fetched, and no alert fires. Start one with{' '}
      <code>millrace start --role worker</code>.
    </Notice>
  )
}
