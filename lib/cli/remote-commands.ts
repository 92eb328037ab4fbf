import type { Command } from 'commander'

export const remoteCommands: Command[] = []
