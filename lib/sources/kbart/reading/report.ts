import type { Row } from '@/lib/tables/table'
import { CAUSES, type CauseCode, SEVERITIES, type Severity } from './causes'

const EXAMPLES: Record<Severity, number> = { fault: 20, warning: 5, repair: 3 }
const MAX_SHOWN_LENGTH = 200
const MAX_SHOWN_CELLS = 300

export interface Example {
  line: number
  /** The row as it was written. */
  cells: string[]
  /** Which of them is meant, or -1 for the whole row. */
  cell: number
  became?: string
}

export interface Group {
  code: string
  severity: Severity
  cause: string
  fix: string
  count: number
  examples: Example[]
}

export interface Report {
  /** What each cell of an example is. */
  names: string[]
  /** What was done about the file as a whole. */
  repairs: string[]
  groups: Group[]
}

/** Short enough to show, and a copy, which keeps no chunk of the file alive. */
export function shown(text: string): string {
  const short = text.length > MAX_SHOWN_LENGTH ? `${text.slice(0, MAX_SHOWN_LENGTH)}…` : text
  return Buffer.from(short).toString()
}

/** Counts findings by cause, and keeps the first few of each. */
export class Tally {
  private readonly groups = new Map<CauseCode, Group>()

  add(code: CauseCode, { line, cells }: Row, cell: number, became?: string): void {
    let group = this.groups.get(code)
    if (!group) {
      group = { code, ...CAUSES[code], count: 0, examples: [] }
      this.groups.set(code, group)
    }
    if (group.count++ >= EXAMPLES[group.severity]) return
    group.examples.push({
      line,
      cells: cells.slice(0, MAX_SHOWN_CELLS).map(shown),
      cell,
      became: became && shown(became),
    })
  }

  count(code: CauseCode): number {
    return this.groups.get(code)?.count ?? 0
  }

  /** The gravest first, then the commonest. */
  sorted(): Group[] {
    const rank = ({ severity }: Group) => SEVERITIES.indexOf(severity)
    return [...this.groups.values()].sort((a, b) => rank(a) - rank(b) || b.count - a.count)
  }
}
