'use client'

import { useApi } from '@/components/api/hooks'
import { links } from '@/components/api/links'
import { useBodySchema } from '@/components/form/schema'
import { Page } from '@/components/ui/page'
import { Loaded, Loading } from '@/components/ui/states'
import { PollerForm } from './poller-form'

const PUT = 'PUT /pollers/{name}'

export function NewPollerPage() {
  const schema = useBodySchema(PUT)
  return (
    <Page
      title="New poller"
      trail={[['Pollers', '/pollers']]}
      description="Give the address of a JSON API, and Millrace proposes how to read it."
    >
      <Loaded query={schema}>{(loaded) => <PollerForm schema={loaded} />}</Loaded>
    </Page>
  )
}

export function EditPollerPage({ name }: { name: string }) {
  const schema = useBodySchema(PUT)
  const query = useApi('GET /pollers/{name}', { params: { name } }, { every: false })
  return (
    <Page
      title="Edit poller"
      trail={[
        ['Pollers', '/pollers'],
        [name, links.poller(name)],
      ]}
      description="It keeps its cursor, and polls as soon as a change is saved."
    >
      {/* A form that began from cached settings would save old values over newer ones. */}
      {query.isFetchedAfterMount ? (
        <Loaded query={query}>
          {({ delayMs, usesDefaultDelay, ...rest }) => {
            const settings = { ...rest, delayMs: usesDefaultDelay ? undefined : delayMs }
            return (
              <Loaded query={schema}>
                {(loaded) => <PollerForm schema={loaded} stored={{ name, settings }} />}
              </Loaded>
            )
          }}
        </Loaded>
      ) : (
        <Loading />
      )}
    </Page>
  )
}
