import { Command } from 'commander'

export const importCommand = new Command('import').description("read another system's configuration")
