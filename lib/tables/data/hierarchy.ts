import { isDate, type Line, SURE, type Sum, SumTree } from './sum-tree'
import type { Column, DataRow } from './types'

const PROOF = 5
const MOST_COLUMNS = 12

export interface Hierarchy {
  /** Rows that add up others. */
  parents: Set<number>
  /** Rows that do so too, but could by chance. */
  doubtful: number[]
  evidence: number
}

const NONE: Hierarchy = { parents: new Set(), doubtful: [], evidence: 0 }

/**
 * Finds the rows of a report that sum others under a name of their own, above them or below. One sum
 * proves little, so the sums must account for most of the sheet. `rows` are data and "of which" rows.
 */
export function findHierarchy(rows: DataRow[], columns: Column[]): Hierarchy {
  if (rows.every(({ cells }) => cells.some(isDate))) return NONE
  const numeric = columns.filter(({ type }) => type === 'number').slice(0, MOST_COLUMNS)
  const [above, below] = [rows, rows.filter(({ setAside }) => !setAside).reverse()].map((ordered) => {
    // Codes and ratios do not add up.
    const additive = numeric.filter((column) => isMostlyCovered(new SumTree(ordered, [column], heads)))
    if (additive.length === 0) return NONE
    const tree = new SumTree(ordered, additive, heads)
    const found = readTree(tree)
    // A layout that plain rows have too says nothing.
    const isPlain = (line?: Line): line is Line =>
      Boolean(line && !line.setAside && !found.parents.has(line.row))
    const misleads = tree.lines.some((line, at) => {
      const next = tree.lines[at + 1]
      return isPlain(line) && isPlain(next) && (heads(line, next) || heads(next, line))
    })
    return misleads ? readTree(new SumTree(ordered, additive, headsByCode)) : found
  }) as [Hierarchy, Hierarchy]
  return below.evidence > above.evidence ? below : above
}

/** As 1 or 100 heads 110. */
function headsByCode(row: DataRow, next: DataRow): boolean {
  const [code = '', other = ''] = [row, next].map(({ cells }) => cells.find(({ text }) => text)?.text)
  const stem = code.length < 30 && /^[A-Z]?[\d.]+$/.test(code) && code.replace(/[.0]+$/, '')
  // 10 and 11 may just be counting.
  return Boolean(stem) && other.startsWith(stem as string) && code !== other && Math.abs(+other - +code) !== 1
}

const heads = (row: DataRow, next: DataRow) =>
  headsByCode(row, next) ||
  next.cells.some(({ type }, column) => type === 'text' && row.cells[column]?.type === 'blank')

function isMostlyCovered(tree: SumTree): boolean {
  let covered = 0
  for (const [at, sum] of tree.childrenOf())
    if (sum && (sum.children > 1 || sum.evidence >= SURE)) covered += sum.end - at
  return covered > 0 && covered * 2 >= tree.lines.length
}

function readTree(tree: SumTree): Hierarchy {
  if (!isMostlyCovered(tree)) return NONE
  const lineAt = (at: number) => tree.lines[at] as Line
  const roots = tree.childrenOf()
  // Where every row is under some sum, even the round ones are no accident.
  const isComplete = roots.every(([, sum]) => sum)
  const found: [number, Sum][] = []
  const doubtful: number[] = []
  for (const [at, sum] of roots) {
    if (sum && (sum.evidence >= SURE || isComplete)) found.push([at, sum])
    else if (sum) doubtful.push(lineAt(at).row)
  }
  for (const [parent, sum] of found)
    for (const [at, own] of tree.childrenOf(parent, sum)) if (own) found.push([at, own])

  const several = found.filter(([, { children }]) => children > 1)
  const isTerse = (at: number) => lineAt(at).cells.filter(({ type }) => type === 'text').length <= 2
  if (found.length < 2 && !several.some(([at, { children }]) => children > 2 && isTerse(at))) return NONE
  const rows = found.map(([at]) => lineAt(at).row)
  const evidence = several.reduce((all, [, sum]) => all + sum.evidence, 0)
  return evidence >= PROOF
    ? { parents: new Set(rows), doubtful, evidence }
    : { ...NONE, doubtful: [...rows, ...doubtful], evidence: evidence + 0.5 }
}
