import { useApi } from '@/components/api/hooks'
import type { PipelineSettings } from '@/lib/pipeline/settings'

export type { PipelineSettings }

/** The pipeline among a subscription's settings, with its defaults. */
export function pipelineOf(settings: Partial<PipelineSettings> = {}): PipelineSettings {
  const {
    rules = null,
    script = '',
    sharedScript = null,
    onScriptError = 'dead-letter',
    transit = {},
  } = settings
  return { rules, script, sharedScript, onScriptError, transit }
}

export const isEmpty = ({ rules, script, sharedScript, transit }: PipelineSettings) =>
  rules === null && script.trim() === '' && sharedScript === null && Object.keys(transit).length === 0

/** The fields of a topic's latest messages; none while the topic is unknown. */
export function useTopicFields(topic: string) {
  const options = { every: false, enabled: topic !== '' } as const
  return useApi('GET /topics/{topic}/pipeline/fields', { params: { topic } }, options).data?.items
}
