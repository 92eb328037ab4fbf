'use client'

import { Plus } from 'lucide-react'
import { useState } from 'react'
import { type Answer, api } from '@/components/api/client'
import { useApi } from '@/components/api/hooks'
import { FormDialog } from '@/components/form/form-dialog'
import { Badge } from '@/components/ui/badge'
import { Button } from '@/components/ui/button'
import { CodeBlock } from '@/components/ui/code'
import { ConfirmButton, Dialog, DialogButton } from '@/components/ui/dialog'
import { List } from '@/components/ui/list'
import { Page } from '@/components/ui/page'
import { EmptyState } from '@/components/ui/states'
import type { Column } from '@/components/ui/table'
import { RelativeTime } from '@/components/ui/time'
import { useListState } from '@/components/ui/url-state'

const COLUMNS: Column<Answer<'GET /keys'>['items'][number]>[] = [
  { title: 'Name', cell: ({ name }) => <span className="font-medium wrap-anywhere">{name}</span> },
  { title: 'Key', minor: true, cell: ({ prefix }) => <code className="text-xs">{prefix}…</code> },
  {
    title: 'Status',
    cell: ({ revokedAt }) => (revokedAt ? <Badge>Revoked</Badge> : <Badge tone="good">Active</Badge>),
  },
  { title: 'Created', minor: true, cell: ({ createdAt }) => <RelativeTime time={createdAt} /> },
  {
    title: 'Last used',
    minor: true,
    cell: ({ lastUsedAt }) => <RelativeTime time={lastUsedAt} never="Never" />,
  },
  {
    title: 'Actions',
    untitled: true,
    numeric: true,
    cell: ({ id, name, revokedAt }) =>
      !revokedAt && (
        <ConfirmButton
          small
          look="danger"
          confirm={{
            title: `Revoke “${name}”?`,
            consequence: 'Every program that uses this key is refused from now on. This cannot be undone.',
            verb: 'Revoke key',
            run: () => api('DELETE /keys/{id}', { params: { id } }),
            done: 'The key is revoked.',
          }}
        >
          Revoke
        </ConfirmButton>
      ),
  },
]

export function KeysPage() {
  const list = useListState()
  const keys = useApi('GET /keys', { query: list.query }, { every: 10_000 })
  const [created, setCreated] = useState<string>()
  const forget = () => setCreated(undefined)
  const newKey = (
    <DialogButton
      look="primary"
      dialog={(close) => (
        <FormDialog
          title="New API key"
          description="A key can do everything that the console can."
          route="POST /keys"
          verb="Create key"
          submit={(body) => api('POST /keys', { body })}
          onDone={({ key }) => setCreated(key)}
          onClose={close}
        />
      )}
    >
      <Plus /> New API key
    </DialogButton>
  )
  return (
    <Page title="Settings" actions={newKey}>
      <List
        title="API keys"
        list={list}
        query={keys}
        columns={COLUMNS}
        keyOf={({ id }) => id}
        empty={
          <EmptyState title="No API keys yet" action={newKey}>
            A program needs one to publish messages or upload files.
          </EmptyState>
        }
      />
      {created && (
        <Dialog
          title="Copy the key now"
          description="Millrace keeps only its hash, so it cannot be shown again."
          onClose={forget}
        >
          <CodeBlock text={created} label="the key" />
          <div className="mt-4 flex justify-end">
            <Button look="primary" onClick={forget}>
              Done
            </Button>
          </div>
        </Dialog>
      )}
    </Page>
  )
}
