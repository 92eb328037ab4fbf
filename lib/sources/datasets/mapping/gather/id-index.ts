/** A slot is 96 bits of an id and its number. */
const SLOT = 4

/** Numbers above 0 by UUIDs that are hashes. A Map of a million of them would take four times the memory. */
export class IdIndex {
  private slots = new Uint32Array(1_024 * SLOT)
  private size = 0

  /** 0 if it has none. */
  get(id: string): number {
    return this.slots[this.slotOf(...wordsOf(id)) + 3] as number
  }

  /** Returns the number that the id has, or else 0 and gives it this one. */
  claim(id: string, number: number): number {
    if (this.size * SLOT > this.slots.length * 0.6) this.grow()
    const [a, b, c] = wordsOf(id)
    const at = this.slotOf(a, b, c)
    const { slots } = this
    if (slots[at + 3] !== 0) return slots[at + 3] as number
    slots[at] = a
    slots[at + 1] = b
    slots[at + 2] = c
    slots[at + 3] = number
    this.size++
    return 0
  }

  private slotOf(a: number, b: number, c: number): number {
    const { slots } = this
    const mask = slots.length - 1
    let at = (a << 2) & mask
    while (slots[at + 3] !== 0 && (slots[at] !== a || slots[at + 1] !== b || slots[at + 2] !== c))
      at = (at + SLOT) & mask
    return at
  }

  private grow(): void {
    const old = this.slots
    this.slots = new Uint32Array(old.length * 2)
    for (let from = 0; from < old.length; from += SLOT) {
      if (old[from + 3] === 0) continue
      const to = this.slotOf(old[from] as number, old[from + 1] as number, old[from + 2] as number)
      for (let word = 0; word < SLOT; word++) this.slots[to + word] = old[from + word] as number
    }
  }
}

const wordsOf = (id: string): [number, number, number] => [
  Number.parseInt(id.slice(0, 8), 16),
  Number.parseInt(id.slice(9, 13), 16) * 0x10000 + Number.parseInt(id.slice(24, 28), 16),
  Number.parseInt(id.slice(28), 16),
]
