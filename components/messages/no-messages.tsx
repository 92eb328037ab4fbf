import Link from 'next/link'
import { CodeBlock } from '@/components/ui/code'
import { EmptyState } from '@/components/ui/states'
import type { ViewState } from './view-state'

export function NoMessages({ topic, view }: { topic: string; view: ViewState }) {
  if (Object.keys(view.filter).length > 0 && view.live)
    return <EmptyState title="No message matches">One that arrives from now on will appear here.</EmptyState>
  if (!view.live)
    return (
      <EmptyState
        title={`No ${view.order === 'oldest' ? 'newer' : 'older'} ${view.searching ? 'match' : 'message'} from here`}
      />
    )
  return (
    <EmptyState title="No messages yet">
      <p className="mb-3">
        Publish one with a key from{' '}
        <Link href="/settings" className="link underline">
          Settings
        </Link>
        :
      </p>
      <CodeBlock label="the command" text={publishCommand(topic)} />
    </EmptyState>
  )
}

const publishCommand = (topic: string) =>
  [
    `curl ${location.origin}/api/v1/topics/${topic}/messages`,
    '-H "Authorization: Bearer $MILLRACE_KEY"',
    `-H 'Content-Type: application/json' -d '{"hello":"world"}'`,
  ].join(' \\\n  ')
