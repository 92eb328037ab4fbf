'use client'

import { Plus } from 'lucide-react'
import { useApi } from '@/components/api/hooks'
import { links } from '@/components/api/links'
import { DialogButton } from '@/components/ui/dialog'
import { formatCount } from '@/components/ui/format'
import { List } from '@/components/ui/list'
import { NameCell } from '@/components/ui/name-cell'
import { Page } from '@/components/ui/page'
import { EmptyState } from '@/components/ui/states'
import type { Column } from '@/components/ui/table'
import { RelativeTime } from '@/components/ui/time'
import { useListState } from '@/components/ui/url-state'
import { SourceDialog } from './source-dialog'
import { type KafkaSource, SourceBadge } from './state-badge'

const COLUMNS: Column<KafkaSource>[] = [
  {
    title: 'Name',
    cell: ({ name, kafkaTopic, brokers }) => (
      <NameCell name={name} href={links.kafkaSource(name)} note={`${kafkaTopic} at ${brokers[0]}`} />
    ),
  },
  { title: 'State', cell: ({ state }) => <SourceBadge state={state} /> },
  { title: 'Topic', minor: true, cell: ({ topic }) => <NameCell name={topic} href={links.topic(topic)} /> },
  { title: 'Appended', numeric: true, minor: true, cell: ({ appended }) => formatCount(appended) },
  { title: 'Lag', numeric: true, cell: ({ lag }) => formatCount(lag) },
  {
    title: 'Latest record',
    numeric: true,
    minor: true,
    cell: ({ appendedAt }) => <RelativeTime time={appendedAt} />,
  },
]

export function KafkaSourcesPage() {
  const list = useListState({})
  const sources = useApi('GET /kafka-sources', { query: list.query })
  return (
    <Page
      title="Kafka"
      description="Sources read from Kafka. To write to it, subscribe to a topic and deliver to Kafka."
      actions={
        <DialogButton look="primary" dialog={(close) => <SourceDialog onClose={close} />}>
          <Plus /> New Kafka source
        </DialogButton>
      }
    >
      <List
        title="Kafka sources"
        list={list}
        query={sources}
        columns={COLUMNS}
        keyOf={({ name }) => name}
        empty={
          <EmptyState
            title="No Kafka sources yet"
            action={
              <DialogButton needs={['operate']} dialog={(close) => <SourceDialog onClose={close} />}>
                Read a Kafka topic
              </DialogButton>
            }
          >
            A source copies a Kafka topic into a Millrace topic, with its keys, headers and order.
          </EmptyState>
        }
      />
    </Page>
  )
}
