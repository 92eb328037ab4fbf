import { Badge } from '@/components/ui/badge'
import { counted, formatCount } from '@/components/ui/format'
import type { Live } from './use-live'

/** Stays in sight, so that each change shows its effect while the preview is scrolled away. */
export function OutcomeBar({
  live: { data: view, error, isCurrent },
}: {
  live: Live<'POST /dataset-files/{id}/preview'>
}) {
  if (!view && !error) return null
  const fault = view?.findings.find(({ kind }) => kind === 'bad')
  const trouble = error?.message ?? (fault && `Row ${fault.row}: ${fault.reason}`)
  return (
    <div className="sticky bottom-2 z-20 flex flex-wrap items-center gap-x-4 gap-y-1 rounded-lg border bg-surface px-4 py-2 text-sm shadow-sm">
      <div role="status" aria-label="Outcome" className="flex flex-wrap items-center gap-2">
        {view && !error ? (
          <>
            <Badge tone={view.counts.new > 0 ? 'good' : 'warn'}>{counted(view.counts.new, 'record')}</Badge>
            {view.counts.merged > 0 && <Badge>{formatCount(view.counts.merged)} merged</Badge>}
            {view.counts.filtered > 0 && (
              <Badge>{formatCount(view.counts.filtered)} filtered or set aside</Badge>
            )}
            {view.counts.bad > 0 && <Badge tone="bad">{counted(view.counts.bad, 'bad row')}</Badge>}
            <span className="text-muted">
              from {view.partial && 'the first '}
              {counted(view.counts.read, 'row')}
              {!isCurrent && ' · updating…'}
            </span>
          </>
        ) : (
          <Badge tone="bad">The mapping cannot run</Badge>
        )}
      </div>
      {trouble && (
        <p className="min-w-0 flex-1 basis-56 truncate text-bad" title={trouble}>
          {trouble}
        </p>
      )}
    </div>
  )
}
