import { userInfo } from 'node:os'
import { Command } from 'commander'

export const adminCommand = new Command('admin').description('recover access')

adminCommand
  .command('recover')
  .description('print a one-time link that makes EMAIL an admin with a new password')
  .argument('<EMAIL>', 'of a person who exists, or of a new one')
  .action(async (given: string) => {
    const { recoverAdmin } = await import('@/lib/server/recover-admin')
    const { link, email, known } = await recoverAdmin(given, `millrace admin (${userInfo().username})`)
    if (!known) console.error(`Nobody has the address ${email} yet, so the link creates a new admin.`)
    console.error('With Millrace running, open this within an hour and choose a password. It works once.')
    console.log(link)
  })
