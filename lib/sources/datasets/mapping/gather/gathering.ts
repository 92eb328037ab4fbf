import { digestOf, uuidOf } from '@/lib/sources/datasets/mapping/identity'
import { IdIndex } from './id-index'
import { Numbers } from './numbers'
import { Spool } from './spool'

/** A row that gave a record, or a part of one. */
export interface Part {
  sheet: number
  row: number
  json: string
  /** A JSON object; see `Row.later`. Empty if there is none. */
  later: string
}

export interface Identity {
  /** Undefined if the row is known by its content. */
  key: string | undefined
  merges: boolean
  /** The amounts that it would overwrite those of another row with. */
  amounts: string
}

/**
 * Sorts a file's rows into records. The last row may belong to the first record, so no record is
 * whole before the end; until then the rows wait on disk, and memory holds some 70 bytes for each.
 */
export class Gathering {
  private readonly spool = new Spool()
  private readonly firstParts = new IdIndex()
  private readonly spared = new IdIndex()
  private readonly rows = new Numbers()
  private readonly sheets = new Numbers()
  private readonly next = new Numbers()
  // These three are of a record's first part.
  private readonly last = new Numbers()
  private readonly repeats = new Numbers()
  private readonly amounts = new Numbers(Float64Array)

  /** Ids differ from those of any other `scope`. */
  constructor(private readonly scope: string) {}

  get size(): number {
    return this.spool.count
  }

  /** Returns the earlier row that has its key, if it had to stay apart from that. */
  add(part: Part, { key, merges, amounts }: Identity): number | undefined {
    const number = this.spool.count + 1
    const mark = amounts ? Number.parseInt(digestOf(amounts).slice(0, 13), 16) + 1 : 0
    let id = key === undefined ? uuidOf(`${this.scope}\n=${part.json}`) : this.idOf(key)
    const rival = this.firstParts.claim(id, number)
    let first = rival
    if (rival && (key === undefined || !merges)) {
      this.repeats.set(rival, this.repeats.get(rival) + 1)
      id = uuidOf(`${id} ${this.repeats.get(rival)}`)
      first = this.firstParts.claim(id, number)
    } else if (rival && mark && this.amounts.get(rival) && mark !== this.amounts.get(rival)) {
      id = uuidOf(`${id} =${amounts}`)
      first = this.firstParts.claim(id, number)
    }

    if (mark) this.amounts.set(first || number, mark)
    if (first) this.next.set(this.last.get(first), number)
    this.last.set(first || number, number)
    this.rows.set(number, part.row)
    if (part.sheet) this.sheets.set(number, part.sheet)
    this.spool.add(`${id}${part.json}\n${part.later}`)
    return rival && !first && key !== undefined ? this.rows.get(rival) : undefined
  }

  /** For a bad row, whose record is not gone from the file. */
  spare(key: string): void {
    this.spared.claim(this.idOf(key), 1)
  }

  has(id: string): boolean {
    return this.firstParts.get(id) !== 0 || this.spared.get(id) !== 0
  }

  /** In the order of their first rows. `reached` of `size` is how far that has come. */
  *records(): Generator<{ id: string; first: Part; others?: Iterable<Part>; reached: number }> {
    for (let number = 1; number <= this.spool.count; number++) {
      if (this.last.get(number) === 0) continue
      const line = this.spool.get(number, true)
      const others = this.next.get(number) ? this.partsAfter(number) : undefined
      yield { id: line.slice(0, ID_LENGTH), first: this.partOf(number, line), others, reached: number }
    }
  }

  close(): void {
    this.spool.close()
  }

  private idOf = (key: string) => uuidOf(`${this.scope}\n${key}`)

  private *partsAfter(first: number): Generator<Part> {
    for (let number = this.next.get(first); number; number = this.next.get(number))
      yield this.partOf(number, this.spool.get(number, false))
  }

  private partOf(number: number, line: string): Part {
    const end = line.lastIndexOf('\n')
    const [sheet, row] = [this.sheets.get(number), this.rows.get(number)]
    return { sheet, row, json: line.slice(ID_LENGTH, end), later: line.slice(end + 1) }
  }
}

const ID_LENGTH = 36
