import { KeyRound } from 'lucide-react'
import { useApi } from '@/components/api/hooks'
import { useBodySchema } from '@/components/form/schema'
import { factsOf } from '@/components/form/schema-facts'
import { DialogButton } from '@/components/ui/dialog'
import { Card, Facts } from '@/components/ui/page'
import { Loaded } from '@/components/ui/states'
import { SigningSecretDialog } from './signing-secret-dialog'

type Params = { group: string; topic: string }

/** A PEM file would fill the card. */
function shortened([label, text]: [string, string]): [string, string] {
  const count = text.split('-----BEGIN CERTIFICATE-----').length - 1
  return [label, count === 0 ? text : count === 1 ? '1 certificate' : `${count} certificates`]
}

export function SettingsSummary({ params }: { params: Params }) {
  const settings = useApi('GET /groups/{group}/subscriptions/{topic}', { params }, { every: 10_000 })
  const schema = useBodySchema('PUT /groups/{group}/subscriptions/{topic}')
  const secret = settings.data?.sink.type === 'http' && (
    <DialogButton
      small
      needs={['operate']}
      dialog={(close) => <SigningSecretDialog params={params} onClose={close} />}
    >
      <KeyRound /> Show signing secret
    </DialogButton>
  )
  return (
    <Card title="Settings" padded actions={secret}>
      <Loaded query={settings}>
        {(values) => (
          <Loaded query={schema}>
            {(loaded) => <Facts items={factsOf(loaded, values).map(shortened)} />}
          </Loaded>
        )}
      </Loaded>
    </Card>
  )
}
