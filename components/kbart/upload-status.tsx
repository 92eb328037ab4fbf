import type { Answer } from '@/components/api/client'
import { Badge } from '@/components/ui/badge'

export type Upload = Answer<'GET /kbart/uploads'>['items'][number]

export function UploadStatus({ upload: { status, progress } }: { upload: Upload }) {
  if (status === 'checking') return <Badge tone="accent">Checking, {Math.round(progress * 100)}%</Badge>
  if (status === 'held') return <Badge tone="warn">Held</Badge>
  return status === 'refused' ? <Badge tone="bad">Refused</Badge> : <Badge tone="good">Published</Badge>
}
