/** How many lines one quoted cell may span. */
export const MAX_LINES_A_ROW = 100

export interface Dialect {
  separator: string
  /** How many cells the header has. */
  width: number
}

/**
 * Splits the row that begins at `lines[first]`, and returns its cells and its last line.
 *
 * Publishers mix properly quoted cells with titles that merely contain quotes, which CSV parsers
 * answer by merging rows. Here a quote opens a cell only if that cell also closes properly and
 * does not look like pieces of rows. Any other quote is an ordinary character.
 */
export function splitRow(
  lines: readonly string[],
  first: number,
  dialect: Dialect,
): { cells: string[]; last: number } {
  const { separator } = dialect
  let line = lines[first] as string
  if (!line.includes('"')) return { cells: line.split(separator), last: first }

  const cells: string[] = []
  let last = first
  for (let at = 0; at <= line.length; at++) {
    const quoted = line[at] === '"' ? readQuoted(lines, last, at + 1, dialect) : undefined
    if (quoted) {
      cells.push(quoted.text)
      last = quoted.last
      line = lines[last] as string
      at = quoted.end
    } else {
      const end = line.indexOf(separator, at)
      cells.push(end === -1 ? line.slice(at) : line.slice(at, end))
      at = end === -1 ? line.length : end
    }
  }
  return { cells, last }
}

/** `end` is where the separator after the cell stands, in line `last`. */
function readQuoted(lines: readonly string[], first: number, start: number, dialect: Dialect) {
  const { separator } = dialect
  let text = ''
  for (let last = first, at = start; last < lines.length && last < first + MAX_LINES_A_ROW; ) {
    const line = lines[last] as string
    const quote = line.indexOf('"', at)
    if (quote === -1) {
      text += `${line.slice(at)}\n`
      if (holdsCells(text, dialect)) return undefined
      last++
      at = 0
    } else if (line[quote + 1] === '"') {
      text += line.slice(at, quote + 1)
      at = quote + 2
    } else {
      text += line.slice(at, quote)
      let end = quote + 1
      while (line[end] === ' ') end++
      if (end < line.length && line[end] !== separator) return undefined
      const suspect = last > first ? holdsCells(text, dialect) : swallowsTabs(text, line, dialect)
      return suspect ? undefined : { text, last, end }
    }
  }
  return undefined
}

/** Prose has commas and semicolons, though not half a row's worth; it has no tabs. */
function holdsCells(text: string, { separator, width }: Dialect): boolean {
  return text.split(separator).length - 1 >= (separator === '\t' ? 1 : Math.max(2, width / 2))
}

/** A tab inside quotes belongs to the cell only if the row would be too wide otherwise. */
function swallowsTabs(text: string, line: string, { separator, width }: Dialect): boolean {
  return separator === '\t' && text.includes('\t') && line.split('\t').length <= width
}
