import { Trash2 } from 'lucide-react'
import { useRouter } from 'next/navigation'
import { api } from '@/components/api/client'
import { links } from '@/components/api/links'
import { ConfirmButton } from '@/components/ui/dialog'
import { counted } from '@/components/ui/format'
import type { Progress } from './status'

export const whatIsLost = ({ lag, dead }: { lag: number; dead: number }) =>
  `${counted(lag, 'waiting message')} will not be delivered, and ${counted(dead, 'dead letter')} will be deleted. Topics keep their messages. This cannot be undone.`

export function DeleteSubscriptionButton({ progress }: { progress: Progress }) {
  const router = useRouter()
  const { group, topic } = progress
  return (
    <ConfirmButton
      look="danger"
      confirm={{
        title: `Delete ${topic} → ${group}?`,
        consequence: `Its settings and progress go with it. ${whatIsLost(progress)}`,
        verb: 'Delete subscription',
        run: () =>
          api('DELETE /groups/{group}/subscriptions/{topic}', {
            params: { group, topic },
            query: { confirm: true },
          }),
        done: 'The subscription is deleted.',
        onDone: () => router.push(links.group(group)),
      }}
    >
      <Trash2 /> Delete
    </ConfirmButton>
  )
}
