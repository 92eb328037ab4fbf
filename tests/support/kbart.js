import { readFileSync } from 'node:fs'
import path from 'node:path'

export const SAMPLE_NAME = 'Weirside_Global_RiverStudies_2026-11-02.txt'
export const SAMPLE_PATH = path.join(import.meta.dirname, '..', 'samples', SAMPLE_NAME)
export const sample = readFileSync(SAMPLE_PATH, 'utf8')
export const SAMPLE_ROWS = 120

/** The sample's rows, repeated under new title ids until there are `count`. */
export function largeSample(count) {
  const [header, ...rows] = sample.trimEnd().split('\n')
  const lines = Array.from({ length: count }, (_, index) =>
    rows[index % rows.length].replace(/\tws-\d+\t/, `\tws-${index}\t`),
  )
  return `${header}\n${lines.join('\n')}\n`
}
