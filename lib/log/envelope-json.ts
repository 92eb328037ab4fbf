// A source gives each message an envelope of its own, which differs from its neighbour's only in the
// number at the end of its origin. Serialising each would cost more than copying the bodies does.
import type { Envelope } from './message'

/** An envelope's JSON is `head`, which neighbours share, and then `tail`, which is ASCII. */
export interface EnvelopeJson {
  head: Buffer
  tail: string
}

type Fields = Record<string, unknown>

const DIGITS = /^\d+$/

/** What ends the JSON of an envelope whose last value, in its origin, is this whole number. */
function tailOf(value: unknown): string | undefined {
  if (Number.isSafeInteger(value)) return `${value}}}`
  return typeof value === 'string' && DIGITS.test(value) ? `"${value}"}}` : undefined
}

/** Whether `given` has just these fields, in this order, and all but the last as `model` has them. */
function differsOnlyInLast(given: Fields, model: Fields, names: string[]): boolean {
  let place = 0
  for (const name in given)
    if (name !== names[place++] || (place < names.length && given[name] !== model[name])) return false
  return place === names.length
}

/** Gives the same bytes as `JSON.stringify`, and is quick for a run of envelopes that are alike. */
export class EnvelopeEncoder {
  private last: { envelope: Envelope; json: EnvelopeJson } | undefined
  private model: { envelope: Fields; names: string[]; originNames: string[]; head: Buffer } | undefined

  encode(envelope: Envelope): EnvelopeJson {
    if (this.last?.envelope !== envelope)
      this.last = { envelope, json: this.likeModel(envelope) ?? this.anew(envelope) }
    return this.last.json
  }

  private likeModel(envelope: Envelope): EnvelopeJson | undefined {
    const origin: Fields | undefined = envelope.origin
    if (!this.model || !origin) return undefined
    const { envelope: model, names, originNames, head } = this.model
    const tail = tailOf(origin[originNames[originNames.length - 1] as string])
    const isAlike =
      tail !== undefined &&
      differsOnlyInLast(envelope as object as Fields, model, names) &&
      differsOnlyInLast(origin, model.origin as Fields, originNames)
    return isAlike ? { head, tail } : undefined
  }

  private anew(envelope: Envelope): EnvelopeJson {
    const json = Buffer.from(JSON.stringify(envelope))
    const { origin } = envelope
    const tail = origin && tailOf(Object.values(origin).at(-1))
    if (!tail || Object.keys(envelope).at(-1) !== 'origin') return { head: json, tail: '' }
    const head = json.subarray(0, -tail.length)
    this.model = {
      envelope: { ...envelope },
      names: Object.keys(envelope),
      originNames: Object.keys(origin),
      head,
    }
    return { head, tail }
  }
}
