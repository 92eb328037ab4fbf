'use client'

import { useApi } from '@/components/api/hooks'
import { links } from '@/components/api/links'
import { formatCount } from '@/components/ui/format'
import { List } from '@/components/ui/list'
import { NameCell } from '@/components/ui/name-cell'
import { Page } from '@/components/ui/page'
import { EmptyState } from '@/components/ui/states'
import type { Column } from '@/components/ui/table'
import { RelativeTime } from '@/components/ui/time'
import { useListState } from '@/components/ui/url-state'
import { DropZone } from './drop-zone'
import { type Upload, UploadStatus } from './upload-status'

const COLUMNS: Column<Upload>[] = [
  {
    title: 'File',
    cell: (upload) => (
      <NameCell
        name={upload.fileName}
        href={links.upload(upload.id)}
        note={upload.reason ?? `${upload.provider} · ${upload.package} · ${upload.date}`}
      />
    ),
  },
  { title: 'Status', cell: (upload) => <UploadStatus upload={upload} /> },
  { title: 'Read', numeric: true, minor: true, cell: ({ rows }) => formatCount(rows.read) },
  { title: 'Published', numeric: true, minor: true, cell: ({ rows }) => formatCount(rows.published) },
  { title: 'Rejected', numeric: true, minor: true, cell: ({ rows }) => formatCount(rows.rejected) },
  {
    title: 'Uploaded',
    numeric: true,
    minor: true,
    cell: ({ createdAt }) => <RelativeTime time={createdAt} />,
  },
]

export function UploadsPage() {
  const list = useListState()
  const uploads = useApi('GET /kbart/uploads', { query: list.query }, { every: 1_000 })
  return (
    <Page
      title="KBART"
      description="Each row of a title list becomes one message. A file is published whole or not at all."
    >
      <DropZone />
      <List
        title="Uploads"
        list={list}
        query={uploads}
        columns={COLUMNS}
        keyOf={({ id }) => id}
        empty={<EmptyState title="No uploads yet">Drop a publisher's title list above.</EmptyState>}
      />
    </Page>
  )
}
