'use client'

import { Choice } from '@/components/ui/choice'
import { Page } from '@/components/ui/page'
import { useListState } from '@/components/ui/url-state'
import { AlertList } from './alert-list'
import { Channels } from './channels'
import { Thresholds } from './thresholds'

export function AlertsPage() {
  const list = useListState()
  const view = list.get('view') ?? 'firing'
  return (
    <Page title="Alerts" description="Each fires once, and resolves by itself when its cause is gone.">
      <Choice
        label="View"
        value={view}
        options={[
          ['firing', 'Firing'],
          ['history', 'History'],
          ['thresholds', 'Thresholds'],
          ['channels', 'Channels'],
        ]}
        onChange={(next) => list.set({ view: next, search: undefined })}
      />
      {view === 'channels' ? (
        <Channels list={list} />
      ) : view === 'thresholds' ? (
        <Thresholds list={list} />
      ) : (
        <AlertList key={view} list={list} state={view === 'history' ? 'resolved' : 'firing'} />
      )}
    </Page>
  )
}
