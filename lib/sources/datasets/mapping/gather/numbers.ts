const CHUNK_BITS = 14
const CHUNK = 1 << CHUNK_BITS

/** A list of numbers outside the heap, zero until set, that grows without being copied. */
export class Numbers {
  private readonly chunks: (Float64Array | Uint32Array | undefined)[] = []

  constructor(private readonly Kind: typeof Float64Array | typeof Uint32Array = Uint32Array) {}

  get(index: number): number {
    return this.chunks[index >>> CHUNK_BITS]?.[index & (CHUNK - 1)] ?? 0
  }

  set(index: number, value: number): void {
    const chunk = this.chunks[index >>> CHUNK_BITS] ?? new this.Kind(CHUNK)
    this.chunks[index >>> CHUNK_BITS] = chunk
    chunk[index & (CHUNK - 1)] = value
  }
}
