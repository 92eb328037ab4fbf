'use client'

import { useApi } from '@/components/api/hooks'
import { links } from '@/components/api/links'
import { Page } from '@/components/ui/page'
import { Loaded, Loading } from '@/components/ui/states'
import { SubscriptionForm } from './subscription-form'

export function EditSubscriptionPage(params: { group: string; topic: string }) {
  const { group, topic } = params
  const query = useApi('GET /groups/{group}/subscriptions/{topic}', { params }, { every: false })
  return (
    <Page
      narrow
      title="Edit subscription"
      trail={[
        ['Groups', '/groups'],
        [group, links.group(group)],
        [topic, links.subscription(group, topic)],
      ]}
      description="Changes apply within a second, with no restart."
    >
      {/* A form that began from cached settings would save old values over newer ones. */}
      {query.isFetchedAfterMount ? (
        <Loaded query={query}>{(stored) => <SubscriptionForm params={params} stored={stored} />}</Loaded>
      ) : (
        <Loading />
      )}
    </Page>
  )
}
