import { HttpSink } from './http/http-sink'
import type { SinkSettings } from './settings'
import type { Sink, SinkContext } from './sink'

export function openSink(settings: SinkSettings, context: SinkContext): Sink {
  return new HttpSink(settings, context)
}
