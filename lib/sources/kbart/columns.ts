/** NISO RP-9-2014 (Phase II). */
export const KBART_COLUMNS = [
  'publication_title',
  'print_identifier',
  'online_identifier',
  'date_first_issue_online',
  'num_first_vol_online',
  'num_first_issue_online',
  'date_last_issue_online',
  'num_last_vol_online',
  'num_last_issue_online',
  'title_url',
  'first_author',
  'title_id',
  'embargo_info',
  'coverage_depth',
  'notes',
  'publisher_name',
  'publication_type',
  'date_monograph_published_print',
  'date_monograph_published_online',
  'monograph_volume',
  'monograph_edition',
  'first_editor',
  'parent_publication_title_id',
  'preceding_publication_title_id',
  'access_type',
] as const

/** Fields that a row's message has beside its columns, which no vendor's column may take. */
const MESSAGE_FIELDS = ['provider', 'zone', 'package', 'date', 'line', 'total']

const lettersOf = (heading: string) => heading.toLowerCase().replace(/[^a-z0-9]/g, '')

const COLUMN_BY_LETTERS = new Map<string, string>([
  ...KBART_COLUMNS.map((name) => [lettersOf(name), name] as const),
  // Phase I's name for it.
  ['coveragenotes', 'notes'],
])

const kbartName = (heading: string) => COLUMN_BY_LETTERS.get(lettersOf(heading))

/** How many KBART columns a line names; 0 unless the title and one more are among them. */
export function scoreHeader(cells: string[]): number {
  const names = new Set(cells.map(kbartName).filter(Boolean))
  return names.has('publication_title') && names.size > 1 ? names.size : 0
}

/**
 * A distinct name for each cell up to the last that has a heading. Vendors' own columns keep
 * theirs, in lower case.
 */
export function columnNames(header: string[]): string[] {
  const taken = new Set(MESSAGE_FIELDS)
  const named = header.slice(0, header.findLastIndex((heading) => heading.trim() !== '') + 1)
  return named.map((heading, index) => {
    const base =
      kbartName(heading) ?? (heading.trim().toLowerCase().replace(/\s+/g, '_') || `column_${index + 1}`)
    let name = base
    for (let copy = 2; taken.has(name); copy++) name = `${base}_${copy}`
    taken.add(name)
    return name
  })
}
