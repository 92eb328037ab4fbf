import { z } from 'zod'
import { completeHttpSettings, httpSettings, httpTarget } from './http/settings'
import { pullSettings, pullTarget } from './pull/settings'
import { topicSinkSettings } from './topic/settings'

export const sinkSettings = z
  .discriminatedUnion('type', [httpSettings, pullSettings, topicSinkSettings])
  .meta({ title: 'Deliver to' })
export type SinkSettings = z.output<typeof sinkSettings>

/** Fills in what is kept or generated when a request leaves it out. */
export function completeSink(given: SinkSettings, stored: SinkSettings | undefined): SinkSettings {
  if (given.type !== 'http') return given
  return completeHttpSettings(given, stored?.type === 'http' ? stored : undefined)
}

/** Where messages go, in a few words and with nothing secret. */
export function sinkTarget(settings: SinkSettings): string {
  if (settings.type === 'topic') return `Topic ${settings.topic}`
  return settings.type === 'pull' ? pullTarget(settings) : httpTarget(settings)
}
