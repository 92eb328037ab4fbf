import { Command } from 'commander'

export const datasetCommand = new Command('dataset').description('read spreadsheets')
