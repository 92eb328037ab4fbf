import { createReadStream } from 'node:fs'
import { readFile, stat } from 'node:fs/promises'
import { messageOf, Problem } from '@/lib/platform/problem'
import type { Bytes } from './table'

export const bytesOf = (buffer: Buffer): Bytes => ({
  size: buffer.length,
  async *read(start, end) {
    yield buffer.subarray(start, end)
  },
})

export async function bytesOfFile(path: string): Promise<Bytes> {
  const refuse = (error: unknown) => new Problem(400, `Cannot read ${path}: ${messageOf(error)}`)
  try {
    const file = await stat(path)
    // A pipe can be read only once.
    if (!file.isFile()) return bytesOf(await readFile(path))
    return {
      size: file.size,
      async *read(start = 0, end = file.size) {
        try {
          if (end > start) yield* createReadStream(path, { start, end: end - 1, highWaterMark: 1024 * 1024 })
        } catch (error) {
          throw refuse(error)
        }
      },
    }
  } catch (error) {
    throw refuse(error)
  }
}

export async function firstBytes(bytes: Bytes, count: number): Promise<Buffer> {
  const chunks: Buffer[] = []
  for await (const chunk of bytes.read(0, Math.min(count, bytes.size))) chunks.push(chunk)
  return Buffer.concat(chunks)
}
