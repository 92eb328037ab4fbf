import { z } from 'zod'
import { completeHttpSettings, httpSettings, httpTarget } from './http/settings'

export const sinkSettings = z.discriminatedUnion('type', [httpSettings]).meta({ title: 'Deliver to' })
export type SinkSettings = z.output<typeof sinkSettings>

/** Fills in what is kept or generated when a request leaves it out. */
export function completeSink(given: SinkSettings, stored: SinkSettings | undefined): SinkSettings {
  return completeHttpSettings(given, stored)
}

/** Where messages go, in a few words and with nothing secret. */
export function sinkTarget(settings: SinkSettings): string {
  return httpTarget(settings)
}
