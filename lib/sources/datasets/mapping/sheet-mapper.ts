import type { Column, DataRow } from '@/lib/tables/data-sheet'
import { Fault, type Row } from './convert/row'
import type { Gathering } from './gather/gathering'
import type { Field, Plan } from './plan'
import type { PartnerDirectory } from './spending/directory'
import type { Tally } from './tally'
import { BLANK, isNumber, type Value, writeFields } from './values'

const MAX_RECORD_LENGTH = 1_000_000

interface Trouble {
  reason: string
  column?: Column
  field?: string
  rejects: boolean
  /** The field is required, and its cell is blank. */
  isBlank?: boolean
}

/** Takes one sheet's rows through its filters, properties, required fields and retriever. */
export class SheetMapper {
  private readonly openings: string[]
  private readonly blanks: Value[]
  private readonly required: number[]
  private readonly partners: number[]
  private readonly amounts: number[]

  constructor(
    private readonly sheet: number,
    private readonly plan: Plan,
    private readonly gathering: Gathering,
    private readonly directory: PartnerDirectory,
  ) {
    const { fields } = plan
    const places = (test: (field: Field) => boolean) =>
      fields.flatMap((field, place) => (test(field) ? place : []))
    this.openings = fields.map(({ name }, place) => `${place ? ',' : ''}${JSON.stringify(name)}:`)
    this.blanks = fields.map(() => BLANK)
    this.required = places(({ required }) => required)
    this.partners = places(({ converter }) => converter === 'partner')
    this.amounts = places(({ converter, onlyNew }) => !onlyNew && /^(number|cell|script)$/.test(converter))
  }

  take(given: DataRow, tally: Tally): void {
    tally.counts.read++
    if (given.setAside) tally.setAside(this.sheet, given, given.setAside)
    else this.map(given, tally)
  }

  private map(given: DataRow, tally: Tally): void {
    const { sheet, plan } = this
    const row: Row = { cells: given.cells, values: this.blanks.slice(), later: undefined }
    let troubles: Trouble[] = given.fault ? [{ reason: given.fault, rejects: true }] : []
    let key: string | undefined
    try {
      if (!given.fault && plan.passes?.(row) === false) {
        tally.counts.filtered++
        return
      }
      this.convert(row, troubles)
      key = plan.keyOf?.(row)
    } catch (error) {
      if (!(error instanceof Fault)) throw error
      troubles.push({ ...error, rejects: true })
    }

    let json = '{'
    for (let place = 0; place < row.values.length; place++)
      json += (this.openings[place] as string) + row.values[place]
    json += '}'
    const later = row.later ? writeFields(row.later) : ''
    if (json.length + later.length > MAX_RECORD_LENGTH)
      troubles.push({ reason: 'Its record is longer than a million characters.', rejects: true })
    const merges = plan.mergesRepeats
    const amounts = key !== undefined && merges ? this.amountsOf(row) : ''
    if (troubles.length > 0 && key !== undefined && merges) troubles = this.excused(troubles, key, amounts)
    const fatal = troubles.find(({ rejects }) => rejects)
    if (fatal) {
      if (key !== undefined) this.gathering.spare(key)
      tally.counts.bad++
      tally.list('bad', sheet, given, fatal)
      return
    }

    for (const trouble of troubles) tally.list('warning', sheet, given, trouble)
    for (const place of this.partners) this.directory.note(row.values[place] as Value)
    const rival = this.gathering.add({ sheet, row: given.row, json, later }, { key, merges, amounts })
    if (rival === undefined) return
    const cause = merges ? ' but other amounts' : ''
    tally.list('separate', sheet, given, {
      reason: `It has the key of row ${rival}${cause}, and is a record of its own.`,
    })
  }

  /** A record's later rows need not repeat what its first has said. */
  private excused(troubles: Trouble[], key: string, amounts: string): Trouble[] {
    const isSettled = ({ field, isBlank }: Trouble) =>
      isBlank || this.plan.fields.some(({ name, onlyNew }) => onlyNew && name === field)
    if (troubles.some((trouble) => trouble.rejects && !isSettled(trouble))) return troubles
    if (!this.gathering.wouldJoin(key, amounts)) return troubles
    return troubles.flatMap((trouble) => (trouble.isBlank ? [] : { ...trouble, rejects: false }))
  }

  /** Goes on past a fault, so that even a bad row has its key. */
  private convert(row: Row, troubles: Trouble[]): void {
    const { steps, fields } = this.plan
    const nameAt = (place: number) => (fields[place] as Field).name
    for (const { place, convert, onError } of steps) {
      try {
        const value = convert(row)
        if (value !== BLANK) row.values[place] = value
      } catch (error) {
        if (!(error instanceof Fault)) throw error
        // Two fields of one cell make one finding.
        const isKnown = onError === 'warn' && troubles.some(({ column }) => column && column === error.column)
        if (onError !== 'ignore' && !isKnown)
          troubles.push({ ...error, field: nameAt(place), rejects: onError === 'reject' })
      }
    }
    for (const place of this.required) {
      if (row.values[place] !== BLANK) continue
      const field = nameAt(place)
      const cause = troubles.find((trouble) => trouble.field === field)
      const column = steps.find((step) => step.place === place)?.column
      if (cause) cause.rejects = true
      else
        troubles.push({
          reason: `The required field "${field}" is blank.`,
          column,
          field,
          rejects: true,
          isBlank: true,
        })
    }
  }

  private amountsOf({ values }: Row): string {
    let amounts = ''
    for (const place of this.amounts) {
      const value = values[place] as Value
      if (isNumber(value)) amounts += `${this.openings[place]}${value}`
    }
    return amounts
  }
}
