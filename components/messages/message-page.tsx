'use client'

import { useApi } from '@/components/api/hooks'
import { links } from '@/components/api/links'
import { Card, Page } from '@/components/ui/page'
import { Loaded } from '@/components/ui/states'
import { MessageDetail } from './message-detail'

export function MessagePage(params: { id: string }) {
  const query = useApi('GET /messages/{id}', { params }, { every: false })
  const topic = query.data?.topic
  return (
    <Page
      narrow
      title={params.id}
      trail={
        topic
          ? [
              ['Topics', '/topics'],
              [topic, links.topic(topic)],
            ]
          : [['Topics', '/topics']]
      }
    >
      <Card padded>
        <Loaded query={query}>
          {(message) => <MessageDetail message={message} topic={message.topic} />}
        </Loaded>
      </Card>
    </Page>
  )
}
