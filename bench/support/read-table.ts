// Usage: read-table READER FILE. Reads every row, and prints how many, how long it took and the memory.
import { readFileSync } from 'node:fs'

const READERS = {
  async millrace() {
    const { bytesOfFile } = await import('@/lib/tables/bytes')
    const { openDataFile } = await import('@/lib/tables/data-sheet')
    await Promise.all([import('@/lib/tables/xlsx/workbook'), import('@/lib/tables/archive')])
    return async (path: string) => {
      const sheet = await (await openDataFile(await bytesOfFile(path))).read()
      let count = 0
      for await (const rows of sheet.rows())
        count += rows.filter(({ setAside, fault }) => !setAside && !fault).length
      return count
    }
  },
  /** In its fastest and leanest mode, which makes no formatted text. */
  async sheetjs() {
    const { read } = await import('@e965/xlsx')
    return async (path: string) => {
      const book = read(readFileSync(path), {
        dense: true,
        cellText: false,
        cellHTML: false,
        cellFormula: false,
      })
      return (Object.values(book.Sheets)[0]?.['!data']?.length ?? 0) - 1
    }
  },
}

const read = await READERS[process.argv[2] as keyof typeof READERS]()
const [began, cpu, loaded] = [performance.now(), process.cpuUsage(), process.memoryUsage.rss()]
const rows = await read(process.argv[3] as string)
const { user, system } = process.cpuUsage(cpu)
// maxRSS would include the parent's, which Linux carries over into a child.
const peak =
  1024 *
  (process.platform === 'linux'
    ? Number(/VmHWM:\s*(\d+)/.exec(readFileSync('/proc/self/status', 'utf8'))?.[1])
    : process.resourceUsage().maxRSS)
console.log(
  JSON.stringify({
    rows,
    ms: performance.now() - began,
    cpuMs: (user + system) / 1000,
    peak: peak / 1e6,
    added: (peak - loaded) / 1e6,
  }),
)
