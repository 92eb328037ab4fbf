#!/usr/bin/env node
import { Command } from 'commander'
import { codeOf, Problem } from '@/lib/platform/problem'
import { version } from '@/package.json'
import { datasetCommand } from './dataset'
import { importCommand } from './import'
import { kbartCommand } from './kbart'
import { remoteCommands } from './remote-commands'
import { simulateCommand } from './simulate'

const program = new Command('millrace').version(version)

program
  .command('start')
  .description('run the console, the API and the workers')
  .action(async () => {
    Object.assign(process.env, { NODE_ENV: 'production', NEXT_TELEMETRY_DISABLED: '1' })
    const { runServer } = await import('@/lib/server/start')
    await runServer()
    // Next.js leaves timers running.
    process.exit()
  })

for (const command of [...remoteCommands, kbartCommand, datasetCommand, importCommand, simulateCommand])
  program.addCommand(command)

// A reader such as `head` may close the pipe early.
process.stdout.on('error', (error) => {
  if (process.argv[2] !== 'start') process.exit(codeOf(error) === 'EPIPE' ? 0 : 1)
})

try {
  await program.parseAsync()
} catch (error) {
  console.error(error instanceof Problem ? error.message : error)
  process.exit(1)
}
