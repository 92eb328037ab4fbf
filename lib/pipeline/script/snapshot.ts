// Emscripten lays memory out as static data, then the C stack, then the heap. This build's stack is 5 MiB.
const STACK_BYTES = 5 * 1024 * 1024
// The allocator's first block lies a little above the start of the heap.
const MARGIN_BYTES = 1024
const USED_AT_START_BYTES = 64 * 1024

export interface Snapshot {
  statics: Uint8Array
  heap: Uint8Array
}

/**
 * Copies and puts back all that an idle WebAssembly program knows: its static data and the used
 * part of its heap. That takes a few microseconds, where a new QuickJS context takes hundreds.
 */
export class Snapshots {
  private readonly staticsEnd: number
  private readonly heapStart: number
  private view: Uint8Array

  /** `firstAllocation` is the address that the program's first malloc gave. */
  constructor(
    private readonly memory: WebAssembly.Memory,
    firstAllocation: number,
  ) {
    this.view = new Uint8Array(memory.buffer)
    this.staticsEnd = firstAllocation - STACK_BYTES
    this.heapStart = firstAllocation - MARGIN_BYTES
    if (this.staticsEnd < 0 || this.usedEnd(this.heapStart - USED_AT_START_BYTES) > this.staticsEnd) {
      throw new Error("QuickJS's memory is not laid out as the sandbox expects")
    }
  }

  /** Only while all above the heap in use is zero, as it is at first and after `restoreClean`. */
  take(): Snapshot {
    const { bytes } = this
    return {
      statics: bytes.slice(0, this.staticsEnd),
      heap: bytes.slice(this.heapStart, this.usedEnd(bytes.length)),
    }
  }

  restore({ statics, heap }: Snapshot): void {
    const { bytes } = this
    bytes.set(statics)
    bytes.set(heap, this.heapStart)
  }

  restoreClean(snapshot: Snapshot): void {
    this.restore(snapshot)
    this.bytes.fill(0, this.heapStart + snapshot.heap.length)
  }

  private get bytes(): Uint8Array {
    // Growing the memory empties every view of it.
    if (this.view.length === 0) this.view = new Uint8Array(this.memory.buffer)
    return this.view
  }

  /** Where the zeros begin that run up to `limit`. */
  private usedEnd(limit: number): number {
    const words = new Int32Array(this.memory.buffer)
    let end = limit >>> 2
    while (end > 0 && words[end - 1] === 0) end--
    return end * 4
  }
}
