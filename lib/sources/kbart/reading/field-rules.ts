import type { CauseCode, Note } from './causes'
import { AT, type KbartColumn } from './columns'
import { plainNumber } from './dates'
import { lettersOf } from './header'
import { identifierFlaw, isIdentifier } from './identifiers'

interface FieldRule {
  /** What is wrong with a value that is not empty. */
  flaw(value: string): CauseCode | undefined
  /** The same value, as KBART might spell it. */
  respell?(value: string): string
}

const matching = (pattern: RegExp, code: CauseCode) => (value: string) =>
  pattern.test(value) ? undefined : code
const keyword = (spellings: Record<string, string>) => {
  const known = new Map(Object.entries(spellings))
  return (value: string) => known.get(lettersOf(value)) ?? value
}
const depthOf = keyword({
  fulltext: 'fulltext',
  selectedarticles: 'selected articles',
  abstracts: 'abstracts',
  abstract: 'abstracts',
})

export const WEB_ADDRESS = /^https?:\/\/[^\s/]\S*$/i

const identifier: FieldRule = {
  flaw: identifierFlaw,
  respell(value) {
    // ="0123-4567" is how exports keep a spreadsheet from taking it for a number.
    const plain = value
      .normalize('NFKC')
      .replace(/^="(.*)"$|^'/, '$1')
      .replace(/ ?\p{Pd} ?/gu, '-')
      .toUpperCase()
    const issn = plain.replace(/^(\d{4}) ?(\d{3}[\dX])$/, '$1-$2')
    return isIdentifier(issn) ? issn : value
  },
}
const numbering: FieldRule = {
  flaw: matching(/^\d+([-/]\d+)?$/, 'numbering'),
  respell: (value) => plainNumber(value.normalize('NFKC')),
}

/** NISO RP-9-2014's rules for single fields, dates aside. */
const RULES: Partial<Record<KbartColumn, FieldRule>> = {
  print_identifier: identifier,
  online_identifier: identifier,
  num_first_vol_online: numbering,
  num_first_issue_online: numbering,
  num_last_vol_online: numbering,
  num_last_issue_online: numbering,
  title_url: { flaw: matching(WEB_ADDRESS, 'url') },
  embargo_info: {
    flaw: matching(/^([RP]\d+[DMY]|R\d+[DMY];P\d+[DMY])$/, 'embargo'),
    respell: (value) => value.toUpperCase().replace(/\s/g, ''),
  },
  coverage_depth: {
    flaw: matching(
      /^(fulltext|selected articles|abstracts)(; ?(fulltext|selected articles|abstracts))*$/,
      'depth',
    ),
    respell: (value) => value.split(';').map(depthOf).join('; '),
  },
  publication_type: {
    flaw: matching(/^(serial|monograph)$/, 'type'),
    respell: keyword({
      serial: 'serial',
      serials: 'serial',
      monograph: 'monograph',
      monographs: 'monograph',
    }),
  },
  access_type: {
    flaw: matching(/^[PF]$/, 'access'),
    respell: keyword({ p: 'P', paid: 'P', f: 'F', free: 'F' }),
  },
}

/**
 * Returns the function that warns about a row's values and, with `repairs`, respells those that
 * then pass. `places` says where each value stands in the file, or -1.
 */
export function fieldChecker(places: number[], repairs: boolean): (values: string[], note: Note) => void {
  const checks = Object.entries(RULES).map(([name, rule]) => {
    const at = AT[name as KbartColumn]
    // A column mostly repeats the value above it, so the last verdict is kept.
    return {
      rule,
      at,
      place: places[at] as number,
      value: '',
      became: '',
      code: undefined as CauseCode | undefined,
    }
  })
  const place = (name: KbartColumn) => places[AT[name]] as number
  const [urlPlace, firstDatePlace] = [place('title_url'), place('date_first_issue_online')]

  return (values, note) => {
    for (const check of checks) {
      const value = values[check.at]
      if (!value) continue
      if (value !== check.value) {
        const { rule } = check
        check.value = check.became = value
        check.code = rule.flaw(value)
        const respelled = check.code && repairs && rule.respell?.(value)
        if (respelled && !rule.flaw(respelled)) Object.assign(check, { became: respelled, code: 'spelling' })
      }
      if (!check.code) continue
      values[check.at] = check.became
      note(check.code, check.place, check.code === 'spelling' ? check.became : undefined)
    }

    const print = values[AT.print_identifier]
    if (print && print === values[AT.online_identifier]) note('same-identifiers', place('online_identifier'))
    if (urlPlace >= 0 && !values[AT.title_url]) note('no-url', urlPlace)
    const first = values[AT.date_first_issue_online]
    const last = values[AT.date_last_issue_online]
    if (first && last && endsBefore(last, first)) note('date-order', place('date_last_issue_online'))
    if (!first && firstDatePlace >= 0 && values[AT.publication_type] === 'serial')
      note('no-first-date', firstDatePlace)
  }
}

const ISO = /^\d{4}(-\d\d){0,2}$/
/** The year 2019 does not end before 2019-07. */
const endsBefore = (last: string, first: string) =>
  last < first.slice(0, last.length) && ISO.test(last) && ISO.test(first)
