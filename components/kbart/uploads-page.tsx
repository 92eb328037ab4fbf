'use client'

import { useApi } from '@/components/api/hooks'
import { links } from '@/components/api/links'
import { formatCount } from '@/components/ui/format'
import { List } from '@/components/ui/list'
import { NameCell } from '@/components/ui/name-cell'
import { EmptyState } from '@/components/ui/states'
import type { Column } from '@/components/ui/table'
import { RelativeTime } from '@/components/ui/time'
import { useListState } from '@/components/ui/url-state'
import { DropZone } from './drop-zone'
import { KbartPage } from './kbart-page'
import { ChangeCounts, type Upload, UploadStatus, uploadTitle } from './upload-status'

export const UPLOAD_COLUMNS: Column<Upload>[] = [
  {
    title: 'File',
    cell: (upload) => (
      <NameCell
        name={uploadTitle(upload)}
        href={links.upload(upload.id)}
        note={upload.reason ?? `${upload.provider} · ${upload.package} · ${upload.date}`}
      />
    ),
  },
  { title: 'Status', cell: (upload) => <UploadStatus upload={upload} /> },
  { title: 'Read', numeric: true, minor: true, cell: ({ rows }) => formatCount(rows.read) },
  { title: 'Published', numeric: true, minor: true, cell: ({ rows }) => formatCount(rows.published) },
  { title: 'Rejected', numeric: true, minor: true, cell: ({ rows }) => formatCount(rows.rejected) },
  { title: 'Changes', numeric: true, minor: true, cell: (upload) => <ChangeCounts upload={upload} /> },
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
    <KbartPage tab="Uploads">
      <DropZone />
      <List
        title="Uploads"
        list={list}
        query={uploads}
        columns={UPLOAD_COLUMNS}
        keyOf={({ id }) => id}
        empty={<EmptyState title="No uploads yet">Drop a publisher's title list above.</EmptyState>}
      />
    </KbartPage>
  )
}
