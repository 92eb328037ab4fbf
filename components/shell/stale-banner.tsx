import { type QueryCache, useQueryClient } from '@tanstack/react-query'
import { useEffect, useState } from 'react'
import { ApiError } from '@/components/api/client'
import { formatTime } from '@/components/ui/format'

const OVERDUE_MS = 8_000

/** Says so when the figures on the page have stopped refreshing. */
export function StaleBanner() {
  const cache = useQueryClient().getQueryCache()
  const [since, setSince] = useState<number>()
  useEffect(() => {
    const fetchingSince = new Map<string, number>()
    const timer = setInterval(() => setSince(staleSince(cache, fetchingSince)), 500)
    return () => clearInterval(timer)
  }, [cache])
  return (
    <div role="status" className="sticky top-0 z-30 bg-page">
      {since && (
        <p className="border-b bg-warn/10 px-4 py-2 text-center text-sm font-medium text-warn">
          Millrace is not answering. These figures are from {formatTime(since)}, and will refresh when it is
          back.
        </p>
      )}
    </div>
  )
}

function staleSince(cache: QueryCache, fetchingSince: Map<string, number>): number | undefined {
  const times = cache.findAll({ type: 'active' }).flatMap(({ queryHash, queryKey, state }) => {
    const attempt = `${queryHash} ${state.dataUpdateCount} ${state.errorUpdateCount}`
    if (state.fetchStatus === 'fetching' && !fetchingSince.has(attempt))
      fetchingSince.set(attempt, Date.now())
    const hangs =
      state.fetchStatus === 'fetching' && Date.now() - (fetchingSince.get(attempt) ?? 0) > OVERDUE_MS
    const failed = state.error instanceof ApiError && (state.error.status === 0 || state.error.status >= 500)
    return (hangs || failed) && state.dataUpdatedAt > 0 && queryKey[0] !== 'GET /me'
      ? [state.dataUpdatedAt]
      : []
  })
  if (fetchingSince.size > 100) fetchingSince.clear()
  return times.length > 0 ? Math.min(...times) : undefined
}
