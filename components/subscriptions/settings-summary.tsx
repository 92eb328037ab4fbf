import { KeyRound } from 'lucide-react'
import { useApi } from '@/components/api/hooks'
import { useBodySchema } from '@/components/form/schema'
import { factsOf } from '@/components/form/schema-facts'
import { CodeBlock } from '@/components/ui/code'
import { Dialog, DialogButton } from '@/components/ui/dialog'
import { Card, Facts } from '@/components/ui/page'
import { Loaded } from '@/components/ui/states'

type Params = { group: string; topic: string }

export function SettingsSummary({ params }: { params: Params }) {
  const settings = useApi('GET /groups/{group}/subscriptions/{topic}', { params }, { every: 10_000 })
  const schema = useBodySchema('PUT /groups/{group}/subscriptions/{topic}')
  const secret = settings.data?.sink.type === 'http' && (
    <DialogButton small dialog={(close) => <SecretDialog params={params} onClose={close} />}>
      <KeyRound /> Show signing secret
    </DialogButton>
  )
  return (
    <Card title="Settings" padded actions={secret}>
      <Loaded query={settings}>
        {(values) => <Loaded query={schema}>{(loaded) => <Facts items={factsOf(loaded, values)} />}</Loaded>}
      </Loaded>
    </Card>
  )
}

function SecretDialog({ params, onClose }: { params: Params; onClose(): void }) {
  const query = useApi('GET /groups/{group}/subscriptions/{topic}/secret', { params }, { every: false })
  return (
    <Dialog
      title="Signing secret"
      description="The endpoint checks each request against it, with any Standard Webhooks library."
      onClose={onClose}
    >
      <Loaded query={query}>{({ secret }) => <CodeBlock text={secret} label="the secret" />}</Loaded>
    </Dialog>
  )
}
