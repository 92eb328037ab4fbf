import { Pencil, Plus, Trash2 } from 'lucide-react'
import { api } from '@/components/api/client'
import { useApi } from '@/components/api/hooks'
import { Badge } from '@/components/ui/badge'
import { ConfirmButton, DialogButton } from '@/components/ui/dialog'
import { counted } from '@/components/ui/format'
import { List } from '@/components/ui/list'
import { EmptyState } from '@/components/ui/states'
import type { Column } from '@/components/ui/table'
import { RelativeTime } from '@/components/ui/time'
import type { ListState } from '@/components/ui/url-state'
import { type Channel, ChannelDialog, TestButton } from './channel-dialog'

const COLUMNS: Column<Channel>[] = [
  {
    title: 'Channel',
    cell: ({ name, target, address }) => (
      <div className="wrap-anywhere">
        <p className="font-medium">{name}</p>
        <p className="text-xs text-muted">
          {target.type === 'email' ? 'E-mail' : 'Webhook'} to {address}
        </p>
      </div>
    ),
  },
  { title: 'Status', cell: (channel) => <Status {...channel} /> },
  {
    title: 'Hears of',
    minor: true,
    cell: ({ groups, sources }) => `${groups.join(', ') || 'Every group'}${sources ? ', and sources' : ''}`,
  },
  {
    title: 'Last sent',
    numeric: true,
    minor: true,
    cell: ({ lastSentAt }) => <RelativeTime time={lastSentAt} />,
  },
  { title: 'Actions', untitled: true, numeric: true, cell: (channel) => <Actions channel={channel} /> },
]

function Status({ enabled, failures, unsent, lastError }: Channel) {
  return (
    <>
      {!enabled ? (
        <Badge>Off</Badge>
      ) : failures > 0 ? (
        <Badge tone="bad">Failing</Badge>
      ) : (
        <Badge tone="good">On</Badge>
      )}
      <p className="max-w-80 text-xs text-muted wrap-anywhere empty:hidden">
        {[lastError, unsent > 0 && `${counted(unsent, 'notice')} waiting`].filter(Boolean).join(' · ')}
      </p>
    </>
  )
}

function Actions({ channel }: { channel: Channel }) {
  const { name, unsent } = channel
  return (
    <div className="flex justify-end gap-1">
      <TestButton name={name} />
      <DialogButton
        needs={['operate']}
        small
        look="quiet"
        aria-label={`Edit ${name}`}
        dialog={(close) => <ChannelDialog channel={channel} onClose={close} />}
      >
        <Pencil />
      </DialogButton>
      <ConfirmButton
        small
        look="quiet"
        aria-label={`Delete ${name}`}
        confirm={{
          title: `Delete ${name}?`,
          consequence: `It will hear of no more alerts.${unsent > 0 ? ` ${counted(unsent, 'notice')} will never be sent.` : ''}`,
          verb: 'Delete channel',
          run: () => api('DELETE /alert-channels/{name}', { params: { name } }),
          done: 'The channel is deleted.',
        }}
      >
        <Trash2 />
      </ConfirmButton>
    </div>
  )
}

export function Channels({ list }: { list: ListState }) {
  const query = useApi('GET /alert-channels', { query: list.query })
  const add = (
    <DialogButton small look="primary" dialog={(close) => <ChannelDialog onClose={close} />}>
      <Plus /> New channel
    </DialogButton>
  )
  return (
    <List
      title="Channels"
      list={list}
      query={query}
      actions={add}
      columns={COLUMNS}
      keyOf={({ name }) => name}
      empty={
        <EmptyState title="No channels yet">
          A channel sends alerts to a Slack-compatible webhook, or by e-mail.
        </EmptyState>
      }
    />
  )
}
