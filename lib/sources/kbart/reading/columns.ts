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

export type KbartColumn = (typeof KBART_COLUMNS)[number]

/** Each column's place among a row's values. A vendor's own columns follow the last. */
export const AT = Object.fromEntries(KBART_COLUMNS.map((name, at) => [name, at])) as Record<
  KbartColumn,
  number
>

export const DATE_COLUMNS = [
  AT.date_first_issue_online,
  AT.date_last_issue_online,
  AT.date_monograph_published_print,
  AT.date_monograph_published_online,
]

/** A row as it is published: the Phase II columns in their order, then the vendor's. */
export interface TitleRow {
  line: number
  values: string[]
}
