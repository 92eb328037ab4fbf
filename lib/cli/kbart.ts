import { once } from 'node:events'
import { createReadStream } from 'node:fs'
import { Command } from 'commander'
import { codeOf, messageOf, Problem } from '@/lib/platform/problem'

export const kbartCommand = new Command('kbart').description('read KBART files; needs no server')

kbartCommand
  .command('rows')
  .description('print each data row as one line of JSON; exit 1 if any row is rejected')
  .argument('<file>')
  .action(async (path: string) => {
    const { KbartFile, noDataRows } = await import('@/lib/sources/kbart/read-file')
    const file = await KbartFile.open(() => fileChunks(path))
    let read = 0
    for await (const rows of file.rows()) {
      let text = ''
      read += rows.length
      for (const row of rows) {
        const fault = file.faultOf(row)
        if (!fault) text += `{${file.membersOf(row)}}\n`
        else {
          console.error(`Line ${fault.line}: ${fault.reason}`)
          process.exitCode = 1
        }
      }
      if (!process.stdout.write(text)) await once(process.stdout, 'drain')
    }
    if (read === 0) throw noDataRows()
  })

async function* fileChunks(path: string): AsyncGenerator<Buffer> {
  try {
    yield* createReadStream(path, { highWaterMark: 1024 * 1024 })
  } catch (error) {
    throw codeOf(error) ? new Problem(400, `Cannot read ${path}: ${messageOf(error)}`) : error
  }
}
