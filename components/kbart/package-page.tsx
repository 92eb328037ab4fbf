'use client'

import { api } from '@/components/api/client'
import { useApi } from '@/components/api/hooks'
import { ButtonLink } from '@/components/ui/button'
import { Choice } from '@/components/ui/choice'
import { ConfirmButton } from '@/components/ui/dialog'
import { counted, formatCount } from '@/components/ui/format'
import { List } from '@/components/ui/list'
import { Page, Stats } from '@/components/ui/page'
import { Loaded, Notice } from '@/components/ui/states'
import { type ListState, useListState } from '@/components/ui/url-state'
import { Titles } from './titles-page'
import { packageName, type Upload } from './upload-status'
import { UPLOAD_COLUMNS } from './uploads-page'

export function PackagePage(params: { id: string }) {
  const query = useApi('GET /kbart/packages/{id}', { params })
  const list = useListState()
  const { data } = query
  const view = data?.current && list.get('view') === 'titles' ? 'titles' : 'history'
  return (
    <Page
      title={data ? packageName(data) : 'Package'}
      trail={[
        ['KBART', '/kbart'],
        ['Packages', '/kbart/packages'],
      ]}
      actions={data?.current && <PublishAgainButton current={data.current} />}
    >
      <Loaded query={query}>
        {({ current }) => (
          <>
            {current ? (
              <>
                <Stats
                  items={[
                    { label: 'Current version', value: current.date },
                    { label: 'Titles', value: formatCount(current.titles) },
                    { label: 'Rows', value: formatCount(current.rows.published) },
                  ]}
                />
                <Choice
                  label="View"
                  value={view}
                  options={[
                    ['history', 'History'],
                    ['titles', 'Titles'],
                  ]}
                  onChange={(next) => list.set({ view: next, search: undefined })}
                />
              </>
            ) : (
              <Notice
                tone="neutral"
                title="This package has no current version."
                action={
                  <ButtonLink small href="/kbart">
                    Upload a file
                  </ButtonLink>
                }
              />
            )}
            {view === 'titles' ? (
              <Titles packageId={params.id} />
            ) : (
              <History packageId={params.id} list={list} />
            )}
          </>
        )}
      </Loaded>
    </Page>
  )
}

function History({ packageId, list }: { packageId: string; list: ListState }) {
  const uploads = useApi('GET /kbart/uploads', { query: { ...list.query, packageId } }, { every: 1_000 })
  return (
    <List
      title="History"
      list={list}
      query={uploads}
      columns={UPLOAD_COLUMNS}
      keyOf={({ id }) => id}
      empty={null}
    />
  )
}

function PublishAgainButton({ current: { packageId, rows, date, topic } }: { current: Upload }) {
  return (
    <ConfirmButton
      confirm={{
        title: 'Publish current contents again?',
        consequence: `The ${counted(rows.published, 'row')} of ${date} will be published to ${topic} once more, for every group that subscribes to it.`,
        verb: 'Publish again',
        run: () => api('POST /kbart/packages/{id}/publish', { params: { id: packageId } }),
        done: 'Publishing the current contents.',
      }}
    >
      Publish current contents again
    </ConfirmButton>
  )
}
