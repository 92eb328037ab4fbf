const SLAB_BYTES = 256 * 1024
const TAB = 9

/**
 * Returns the function that turns a packed row into `pieces[0]`, its first cell, `pieces[1]`, its
 * second, and so on to the last piece. Column names are most of a message, and copying them as
 * words is far quicker than joining and encoding strings.
 */
export function interleaver(pieces: string[]): (packed: string) => Buffer {
  const encoded = pieces.map((piece) => Buffer.from(piece))
  // Each piece is padded to whole words; what follows it overwrites the padding.
  const words = encoded.map((bytes) => {
    const padded = Buffer.concat([bytes], bytes.length + 3)
    return Int32Array.from({ length: padded.length >> 2 }, (_, at) => padded.readInt32LE(at * 4))
  })
  const lengths = encoded.map(({ length }) => length)
  const fixedBytes = lengths.reduce((sum, length) => sum + length, 4)
  let cells = Buffer.alloc(0)
  let slab = Buffer.alloc(0)
  let view = new DataView(slab.buffer)
  let used = 0

  return (packed) => {
    if (cells.length < packed.length * 3) cells = Buffer.allocUnsafeSlow(packed.length * 6)
    const size = cells.write(packed)
    if (used + size + fixedBytes > slab.length) {
      slab = Buffer.allocUnsafeSlow(Math.max(SLAB_BYTES, size + fixedBytes))
      view = new DataView(slab.buffer)
      used = 0
    }
    const [from, to, target, start] = [cells, slab, view, used]
    let end = start
    for (let piece = 0, at = 0; piece < words.length; piece++, at++) {
      const own = words[piece] as Int32Array
      for (let word = 0; word < own.length; word++) target.setInt32(end + word * 4, own[word] as number, true)
      end += lengths[piece] as number
      while (at < size && from[at] !== TAB) to[end++] = from[at++] as number
    }
    used = end
    return to.subarray(start, end)
  }
}
