import { Counter, collectDefaultMetrics, Gauge, Registry } from 'prom-client'
import { allProgress } from '@/lib/delivery/progress'
import type { Runtime } from '@/lib/platform/runtime'

const COUNTERS = {
  delivered: 'Messages delivered since the last reset.',
  filtered: 'Messages filtered since the last reset.',
  failures: 'Failed attempts since the last reset.',
} as const
const GAUGES = {
  lag: 'Messages not yet finished.',
  retrying: 'Messages awaiting another attempt.',
  dead: 'Dead letters.',
} as const

/** Figures come from PostgreSQL at each scrape, so every server process reports the same. */
export function createMetrics({ sql }: Runtime) {
  const own = new Registry()
  collectDefaultMetrics({ register: own })
  return {
    contentType: own.contentType,
    async metrics(): Promise<string> {
      const registry = new Registry()
      const shared = { labelNames: ['group', 'topic'], registers: [registry] }
      const subscriptions = await allProgress(sql)
      for (const [figure, help] of Object.entries(COUNTERS) as [keyof typeof COUNTERS, string][]) {
        const counter = new Counter({ name: `millrace_subscription_${figure}_total`, help, ...shared })
        for (const row of subscriptions) counter.labels(row.group, row.topic).inc(row[figure])
      }
      for (const [figure, help] of Object.entries(GAUGES) as [keyof typeof GAUGES, string][]) {
        const gauge = new Gauge({ name: `millrace_subscription_${figure}`, help, ...shared })
        for (const row of subscriptions) gauge.labels(row.group, row.topic).set(row[figure])
      }
      return Registry.merge([own, registry]).metrics()
    },
  }
}
