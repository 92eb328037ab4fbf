'use client'

import { CircleCheck } from 'lucide-react'
import dynamic from 'next/dynamic'
import type { Answer } from '@/components/api/client'
import { useApi } from '@/components/api/hooks'
import { links } from '@/components/api/links'
import { SubscriptionList } from '@/components/subscriptions/subscription-list'
import { Troubles } from '@/components/subscriptions/troubles'
import { NewTopicButton } from '@/components/topics/topics-page'
import { ButtonLink } from '@/components/ui/button'
import { counted, formatCount, formatRate } from '@/components/ui/format'
import { Card, Page, Stats } from '@/components/ui/page'
import { EmptyState, Loaded, Notice } from '@/components/ui/states'
import { FlowMap } from './flow-map'

// The chart library is the console's largest, and the figures should not wait for it.
const Charts = dynamic(() => import('./charts').then(({ Charts }) => Charts), {
  loading: () => <div className="h-72" />,
})

export function OverviewPage() {
  const query = useApi('GET /overview', {})
  return (
    <Page title="Overview">
      <Loaded query={query}>
        {({ totals, attention, flow }) =>
          totals.topics === 0 && attention.heldUploads.length === 0 ? (
            <Welcome />
          ) : (
            <>
              <Attention {...attention} />
              <Stats
                items={[
                  {
                    label: 'Delivering',
                    value: formatRate(totals.rate),
                    note: `${totals.running} of ${counted(totals.subscriptions, 'subscription')} started`,
                  },
                  { label: 'Waiting', value: formatCount(totals.lag), note: 'not yet delivered' },
                  {
                    label: 'Dead letters',
                    value: formatCount(totals.dead),
                    note: 'kept until you decide',
                    alarming: totals.dead > 0,
                  },
                  {
                    label: 'Stored',
                    value: formatCount(totals.messages),
                    note: `in ${counted(totals.topics, 'topic')}`,
                  },
                ]}
              />
              <Charts />
              <SubscriptionList pageSize={10} />
              <FlowMap flow={flow} />
            </>
          )
        }
      </Loaded>
    </Page>
  )
}

function Welcome() {
  const actions = (
    <>
      <ButtonLink href="/kbart">Upload a KBART file</ButtonLink>
      <NewTopicButton />
    </>
  )
  return (
    <Card>
      <EmptyState title="Nothing flows yet" action={actions}>
        Put some data into a topic, then subscribe an endpoint to it. Its progress will show here.
      </EmptyState>
    </Card>
  )
}

function Attention({ redisIsDown, subscriptions, heldUploads, more }: Answer<'GET /overview'>['attention']) {
  if (!redisIsDown && subscriptions.length + heldUploads.length === 0) {
    return (
      <p className="-mt-3 flex items-center gap-1.5 text-muted">
        <CircleCheck className="size-4 text-good" /> Nothing needs attention.
      </p>
    )
  }
  return (
    <section aria-label="Needs attention" className="flex flex-col gap-2">
      {redisIsDown && (
        <Notice tone="bad" title="Redis is not answering">
          Messages are still accepted and kept. New work starts again as soon as Redis is back.
        </Notice>
      )}
      {subscriptions.map((progress) => (
        <Troubles key={`${progress.group} ${progress.topic}`} progress={progress} named />
      ))}
      {heldUploads.map(({ id, fileName, reason }) => (
        <Notice
          key={id}
          tone="warn"
          title={`${fileName} is held`}
          action={
            <ButtonLink small href={links.upload(id)}>
              Review the file
            </ButtonLink>
          }
        >
          {reason}
        </Notice>
      ))}
      {more > 0 && <p className="text-sm text-muted">And {formatCount(more)} more.</p>}
    </section>
  )
}
