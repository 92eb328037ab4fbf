'use client'

import dynamic from 'next/dynamic'
import { useApi } from '@/components/api/hooks'
import { DemoNotice } from '@/components/demo/demo'
import { SubscriptionList } from '@/components/subscriptions/subscription-list'
import { counted, formatCount, formatRate } from '@/components/ui/format'
import { Page, Stats } from '@/components/ui/page'
import { Loaded } from '@/components/ui/states'
import { Attention } from './attention'
import { FlowMap } from './flow-map'
import { Welcome } from './welcome'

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
          totals.topics === 0 && attention.troubles.length === 0 ? (
            <>
              <DemoNotice />
              <Welcome />
            </>
          ) : (
            <>
              <Attention {...attention} />
              <DemoNotice />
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
