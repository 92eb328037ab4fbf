import { Command } from 'commander'

export const adminCommand = new Command('admin').description('recover access')
