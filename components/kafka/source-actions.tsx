import { Pause, Pencil, Play, RotateCcw, Trash2 } from 'lucide-react'
import { useRouter } from 'next/navigation'
import { api } from '@/components/api/client'
import { useAction } from '@/components/api/hooks'
import { Button } from '@/components/ui/button'
import { ConfirmButton, DialogButton } from '@/components/ui/dialog'
import { ResetDialog } from './reset-dialog'
import { SourceDialog } from './source-dialog'
import type { KafkaSource } from './state-badge'

export function SourceActions({ source }: { source: KafkaSource }) {
  const router = useRouter()
  const params = { name: source.name }
  const paused = source.state === 'paused'
  const toggle = useAction(() =>
    api(paused ? 'POST /kafka-sources/{name}/resume' : 'POST /kafka-sources/{name}/pause', { params }),
  )
  return (
    <>
      <ConfirmButton
        look="danger"
        confirm={{
          title: `Delete ${source.name}?`,
          consequence: `Its place in ${source.kafkaTopic} is forgotten. The topic ${source.topic} and its messages stay.`,
          verb: 'Delete source',
          run: () => api('DELETE /kafka-sources/{name}', { params }),
          done: 'The source is deleted.',
          onDone: () => router.push('/kafka'),
        }}
      >
        <Trash2 /> Delete
      </ConfirmButton>
      <DialogButton needs={['operate']} dialog={(close) => <ResetDialog source={source} onClose={close} />}>
        <RotateCcw /> Reset
      </DialogButton>
      <DialogButton needs={['operate']} dialog={(close) => <SourceDialog source={source} onClose={close} />}>
        <Pencil /> Edit
      </DialogButton>
      <Button look={paused ? 'primary' : 'plain'} busy={toggle.isPending} onClick={() => toggle.mutate()}>
        {paused ? <Play /> : <Pause />} {paused ? 'Resume' : 'Pause'}
      </Button>
    </>
  )
}
