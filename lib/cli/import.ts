import { Command } from 'commander'

const dosis = new Command('dosis')
  .description("create pollers and a DOSIS subscription from dosis-connector's application.yml")
  .argument('<file>')
  .option('--topic <name>', 'the topic that all pollers write to', 'dosis')
  .option('--group <name>', 'the group that delivers to DOSIS', 'dosis')
  .option(
    '--after <name=index>',
    'the last index that a poller has read; once for each poller',
    (pair, earlier: string[]) => [...earlier, pair],
    [],
  )
  .option('--key <file>', 'the private key, if it is not where privateWebKey says')
  .option('--profile <name>', 'the Spring profile that was active')
  .option('--dry-run', 'print what would be created; needs no server')
  .action(async (file, options) => (await import('./import-dosis')).importDosis(file, options))

export const importCommand = new Command('import')
  .description("read another system's configuration")
  .addCommand(dosis)
