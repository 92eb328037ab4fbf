import { ButtonLink } from '@/components/ui/button'
import { EmptyState } from '@/components/ui/states'

export default function NotFound() {
  return (
    <main className="grid min-h-dvh place-items-center">
      <EmptyState
        title="There is no such page"
        action={<ButtonLink href="/">Go to the Overview</ButtonLink>}
      />
    </main>
  )
}
