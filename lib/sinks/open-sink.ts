import { HttpSink } from './http/http-sink'
import { openPullSink } from './pull/pull-sink'
import type { SinkSettings } from './settings'
import type { Sink, SinkContext } from './sink'

export function openSink(settings: SinkSettings, context: SinkContext): Sink {
  return settings.type === 'pull' ? openPullSink(settings, context) : new HttpSink(settings, context)
}
