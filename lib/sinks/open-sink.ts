import type { Sql } from '@/lib/platform/postgres'
import { HttpSink } from './http/http-sink'
import { openPullSink } from './pull/pull-sink'
import type { SinkSettings } from './settings'
import type { Sink, SinkContext } from './sink'
import { findTarget, TopicSink } from './topic/topic-sink'

export function openSink(settings: SinkSettings, context: SinkContext): Sink {
  switch (settings.type) {
    case 'http':
      return new HttpSink(settings, context)
    case 'pull':
      return openPullSink(settings, context)
    case 'topic':
      return new TopicSink(settings, context)
  }
}

/** Refuses settings that name something inside Millrace that is not there. */
export async function checkSink(sql: Sql, settings: SinkSettings): Promise<void> {
  if (settings.type === 'topic') await findTarget(sql, settings)
}
