'use client'

import Link from 'next/link'
import { type Answer, api } from '@/components/api/client'
import { useApi } from '@/components/api/hooks'
import { links } from '@/components/api/links'
import { ButtonLink } from '@/components/ui/button'
import { ConfirmButton } from '@/components/ui/dialog'
import { counted, formatCount, formatTime } from '@/components/ui/format'
import { Card, Facts, Page, Stats } from '@/components/ui/page'
import { ProgressBar } from '@/components/ui/progress-bar'
import { Loaded, Notice } from '@/components/ui/states'
import { type Column, Table } from '@/components/ui/table'
import { UploadStatus } from './upload-status'

type Upload = Answer<'GET /kbart/uploads/{id}'>

const FAULT_COLUMNS: Column<Upload['faults'][number]>[] = [
  { title: 'Line', className: 'w-20', cell: ({ line }) => formatCount(line) },
  { title: 'Fault', cell: ({ reason }) => reason },
]

export function UploadPage(params: { id: string }) {
  const query = useApi('GET /kbart/uploads/{id}', { params }, { every: 1_000 })
  const { data } = query
  return (
    <Page
      title={data?.fileName ?? 'Upload'}
      trail={[['KBART', '/kbart']]}
      status={data && <UploadStatus upload={data} />}
      actions={data && <Actions upload={data} />}
    >
      <Loaded query={query}>
        {(upload) => (
          <>
            {upload.status === 'checking' && (
              <ProgressBar
                label="Reading the file"
                total={1}
                parts={[{ value: upload.progress, className: 'bg-accent' }]}
              />
            )}
            {upload.reason && (
              <Notice tone={upload.status === 'held' ? 'warn' : 'bad'} title={upload.reason} />
            )}
            <Stats
              items={[
                { label: 'Rows read', value: formatCount(upload.rows.read) },
                { label: 'Published', value: formatCount(upload.rows.published) },
                {
                  label: 'Rejected',
                  value: formatCount(upload.rows.rejected),
                  alarming: upload.rows.rejected > 0,
                },
              ]}
            />
            <Card padded>
              <Facts
                items={[
                  ['Provider', upload.provider],
                  ['Zone', upload.zone],
                  ['Package', upload.package],
                  ['Date', upload.date],
                  [
                    'Topic',
                    upload.status === 'published' ? (
                      <Link href={links.topic(upload.topic)} className="link text-accent">
                        {upload.topic}
                      </Link>
                    ) : (
                      upload.topic
                    ),
                  ],
                  ['Uploaded', `${formatTime(upload.createdAt)}, by ${upload.uploadedBy}`],
                ]}
              />
            </Card>
            {upload.faults.length > 0 && (
              <Card
                title={
                  upload.faults.length < upload.rows.rejected
                    ? `The first ${counted(upload.faults.length, 'rejected row')}`
                    : 'Rejected rows'
                }
              >
                <Table
                  label="Rejected rows"
                  columns={FAULT_COLUMNS}
                  rows={upload.faults}
                  keyOf={({ line }) => line}
                />
              </Card>
            )}
          </>
        )}
      </Loaded>
    </Page>
  )
}

function Actions({ upload: { id, status, rows, topic } }: { upload: Upload }) {
  const params = { id }
  if (status === 'published')
    return (
      <ButtonLink look="primary" href={links.subscribe({ topic })}>
        Subscribe to {topic}
      </ButtonLink>
    )
  if (status === 'refused') return <ButtonLink href="/kbart">Upload another file</ButtonLink>
  return (
    <>
      <ConfirmButton
        look="danger"
        confirm={{
          title: 'Give up on this upload?',
          consequence: 'None of its rows will be published.',
          verb: 'Give up',
          run: () => api('POST /kbart/uploads/{id}/cancel', { params }),
          done: 'The upload is cancelled.',
        }}
      >
        Cancel upload
      </ConfirmButton>
      {status === 'held' && (
        <ConfirmButton
          look="primary"
          confirm={{
            title: 'Publish anyway?',
            consequence: `${counted(rows.read - rows.rejected, 'row')} will be published to ${topic}, and ${formatCount(rows.rejected)} left out.`,
            verb: 'Publish',
            run: () => api('POST /kbart/uploads/{id}/publish', { params }),
            done: 'Publishing the sound rows.',
          }}
        >
          Publish anyway
        </ConfirmButton>
      )}
    </>
  )
}
