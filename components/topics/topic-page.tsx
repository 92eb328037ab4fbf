'use client'

import { Pencil, Plus } from 'lucide-react'
import { type Answer, api } from '@/components/api/client'
import { useApi } from '@/components/api/hooks'
import { links } from '@/components/api/links'
import { FormDialog } from '@/components/form/form-dialog'
import { Messages } from '@/components/messages/messages'
import { SubscriptionList } from '@/components/subscriptions/subscription-list'
import { ButtonLink } from '@/components/ui/button'
import { Choice } from '@/components/ui/choice'
import { DialogButton } from '@/components/ui/dialog'
import { formatBytes, formatCount } from '@/components/ui/format'
import { Card, Page, Stats } from '@/components/ui/page'
import { Loaded } from '@/components/ui/states'
import { type Column, Table } from '@/components/ui/table'
import { RelativeTime } from '@/components/ui/time'
import { useUrlState } from '@/components/ui/url-state'

type Topic = Answer<'GET /topics/{topic}'>

const QUEUE_COLUMNS: Column<Topic['queueStates'][number]>[] = [
  { title: 'Queue', cell: ({ queue }) => queue },
  { title: 'First offset', numeric: true, cell: ({ firstOffset }) => formatCount(firstOffset) },
  { title: 'Next offset', numeric: true, cell: ({ nextOffset }) => formatCount(nextOffset) },
  {
    title: 'Messages',
    numeric: true,
    cell: ({ firstOffset, nextOffset }) => formatCount(nextOffset - firstOffset),
  },
  { title: 'Size', numeric: true, cell: ({ bytes }) => formatBytes(bytes) },
]

export function TopicPage(params: { topic: string }) {
  const query = useApi('GET /topics/{topic}', { params })
  const url = useUrlState()
  const view = url.get('view') ?? 'messages'
  return (
    <Page
      title={params.topic}
      trail={[['Topics', '/topics']]}
      description={query.data?.description}
      actions={query.data && <Actions topic={query.data} />}
    >
      <Loaded query={query}>
        {(topic) => (
          <>
            <Stats
              items={[
                { label: 'Messages', value: formatCount(topic.messages) },
                { label: 'Size', value: formatBytes(topic.bytes) },
                { label: 'Subscriptions', value: formatCount(topic.subscriptions) },
                { label: 'Last message', value: <RelativeTime time={topic.lastMessageAt} /> },
              ]}
            />
            <Choice
              label="View"
              value={view}
              options={[
                ['messages', 'Messages'],
                ['subscriptions', 'Subscriptions'],
                ['queues', 'Queues'],
              ]}
              onChange={(chosen) => url.set({ view: chosen })}
            />
            {view === 'messages' && <Messages topic={topic} />}
            {view === 'subscriptions' && <SubscriptionList filter={{ topic: topic.name }} />}
            {view === 'queues' && (
              <Card title="Queues">
                <Table
                  label="Queues"
                  columns={QUEUE_COLUMNS}
                  rows={topic.queueStates}
                  keyOf={({ queue }) => queue}
                />
              </Card>
            )}
          </>
        )}
      </Loaded>
    </Page>
  )
}

function Actions({ topic }: { topic: Topic }) {
  const params = { topic: topic.name }
  return (
    <>
      <DialogButton
        dialog={(close) => (
          <FormDialog
            title={`Edit ${topic.name}`}
            route="PUT /topics/{topic}"
            initial={topic}
            editing
            verb="Save"
            submit={(body) => api('PUT /topics/{topic}', { params, body })}
            onClose={close}
          />
        )}
      >
        <Pencil /> Edit
      </DialogButton>
      <ButtonLink look="primary" href={links.subscribe(params)}>
        <Plus /> Subscribe
      </ButtonLink>
    </>
  )
}
