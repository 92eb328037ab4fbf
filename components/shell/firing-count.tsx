import { useApi } from '@/components/api/hooks'
import { formatCount } from '@/components/ui/format'

/** Shows on every page that something is wrong. */
export function FiringCount() {
  const firing = useApi('GET /alerts', { query: { state: 'firing', pageSize: 1 } }, { every: 10_000 })
  if (!firing.data?.total) return null
  return <span className="ml-auto text-xs font-medium text-bad">{formatCount(firing.data.total)} firing</span>
}
