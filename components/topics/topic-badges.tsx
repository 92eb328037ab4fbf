import { Badge } from '@/components/ui/badge'
import type { Topic } from './settings'

export function TopicBadges({ topic }: { topic: Topic }) {
  return (
    <>
      {topic.delayed && <Badge tone="accent">Delay topic</Badge>}
      {topic.heldBy.length > 0 && <Badge tone="warn">Held back</Badge>}
    </>
  )
}
