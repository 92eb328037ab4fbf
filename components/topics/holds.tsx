import { links } from '@/components/api/links'
import { ButtonLink } from '@/components/ui/button'
import { counted, formatBytes } from '@/components/ui/format'
import { Notice } from '@/components/ui/states'
import type { Topic } from './settings'

const SHOWN = 3

/** The subscriptions that keep retention from removing messages. */
export function Holds({ topic: { name, heldBy } }: { topic: Topic }) {
  return (
    <>
      {heldBy.slice(0, SHOWN).map(({ group, running, messages, bytes }) => (
        <Notice
          key={group}
          tone="warn"
          title={`${group} holds back ${counted(messages, 'message')} past retention, about ${formatBytes(bytes)}`}
          action={<ButtonLink href={links.subscription(group, name)}>Open subscription</ButtonLink>}
        >
          {running
            ? 'It has not finished the oldest of them. They go once it catches up, or is reset or deleted.'
            : 'It is stopped. They go once it is started and catches up, or is reset or deleted.'}
        </Notice>
      ))}
      {heldBy.length > SHOWN && (
        <p className="text-sm text-muted wrap-anywhere">
          Also held back by{' '}
          {heldBy
            .slice(SHOWN)
            .map(({ group }) => group)
            .join(', ')}
          .
        </p>
      )}
    </>
  )
}
