import { randomInt } from 'node:crypto'

// Drawn anew in each process, so that no file can be made to collide.
const [SEED_A, SEED_B] = [randomInt(2 ** 31), randomInt(2 ** 31)]

/** Where `digest` leaves its 64 bits, to spare an object for each row. */
export const bits = new Int32Array(2)

export function digest(text: string, end = text.length): void {
  let a = SEED_A
  let b = SEED_B
  for (let at = 0; at < end; at++) {
    const code = text.charCodeAt(at)
    a = Math.imul(a ^ code, 0x9e3779b1)
    a ^= a >>> 15
    b = Math.imul(b + code, 0x85ebca6b)
    b ^= b >>> 13
  }
  bits[0] = Math.imul(a ^ (b >>> 16), 0xc2b2ae35) ^ b
  bits[1] = Math.imul(b ^ (b >>> 16), 0x27d4eb2f)
}

const SLOT = 3

/**
 * Gives each distinct text a number, counting from 0. It keeps a 64-bit digest in place of the
 * text: a Map of a million titles takes five times the memory.
 */
export class TextNumbering {
  size = 0
  /** Open addressing. Each slot is a digest and its number plus 1. */
  private slots = new Int32Array(1024 * SLOT)

  /** The text's number, or -1. */
  find(text: string): number {
    digest(text)
    return (this.slots[this.slotOf(bits[0] as number, bits[1] as number) + 2] as number) - 1
  }

  add(text: string): number {
    const known = this.find(text)
    if (known >= 0) return known
    if (this.size * SLOT >= this.slots.length * 0.6) this.grow()
    this.put(bits[0] as number, bits[1] as number, ++this.size)
    return this.size - 1
  }

  private slotOf(a: number, b: number): number {
    const { slots } = this
    let at = ((a >>> 0) % (slots.length / SLOT)) * SLOT
    while (slots[at + 2] !== 0 && (slots[at] !== a || slots[at + 1] !== b)) at = (at + SLOT) % slots.length
    return at
  }

  private put(a: number, b: number, entry: number): void {
    const at = this.slotOf(a, b)
    this.slots[at] = a
    this.slots[at + 1] = b
    this.slots[at + 2] = entry
  }

  private grow(): void {
    const old = this.slots
    this.slots = new Int32Array(old.length * 2)
    for (let at = 0; at < old.length; at += SLOT)
      if (old[at + 2]) this.put(old[at] as number, old[at + 1] as number, old[at + 2] as number)
  }
}
