import { parse, stringify } from 'yaml'
import { messageOf, Problem, parseOrRefuse } from '@/lib/platform/problem'
import { type Mapping, mapping } from './schema'

/** Reads the original's XML, or YAML, of which JSON is a part. */
export function parseMapping(text: string): Mapping {
  try {
    return parseOrRefuse(mapping, parse(text))
  } catch (error) {
    throw error instanceof Problem ? error : new Problem(400, `The mapping is not YAML: ${messageOf(error)}`)
  }
}

export const toYaml = (mapping: Mapping): string => stringify(mapping)
