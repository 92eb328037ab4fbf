import { Command } from 'commander'

export const simulateCommand = new Command('simulate').description(
  'serve a case system and a DOSIS on loopback',
)
