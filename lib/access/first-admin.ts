import { hash, randomUUID, timingSafeEqual } from 'node:crypto'
import { hashPassword } from 'better-auth/crypto'
import { z } from 'zod'
import { Problem } from '@/lib/platform/problem'
import type { Runtime } from '@/lib/platform/runtime'
import { MAX_PASSWORD_LENGTH, MIN_PASSWORD_LENGTH } from './sign-in'

export const firstAdmin = z.strictObject({
  token: z.string().max(200).describe('From the link that Millrace prints when it starts.'),
  name: z.string().trim().min(1, 'Enter your name').max(100),
  email: z.email({ pattern: z.regexes.html5Email, error: 'Enter an email address' }).max(254),
  password: z
    .string()
    .min(MIN_PASSWORD_LENGTH, `Use ${MIN_PASSWORD_LENGTH} characters or more`)
    .max(MAX_PASSWORD_LENGTH),
})

/** The token of the one-time link, or undefined once there is a user. */
export async function setupToken({ db, vault }: Runtime): Promise<string | undefined> {
  return (await db.user.findFirst()) ? undefined : vault.derive('first admin')
}

export async function createFirstAdmin(runtime: Runtime, input: z.output<typeof firstAdmin>): Promise<void> {
  const used = new Problem(409, 'The first admin already exists. Sign in instead.')
  const token = await setupToken(runtime)
  if (!token) throw used
  if (!timingSafeEqual(hash('sha256', token, 'buffer'), hash('sha256', input.token, 'buffer'))) {
    throw new Problem(403, 'This link is not valid. Use the one that Millrace printed when it started.')
  }
  const id = randomUUID()
  const password = await hashPassword(input.password)
  await runtime.db.$transaction(async (db) => {
    await db.$executeRaw`LOCK TABLE auth_user IN EXCLUSIVE MODE`
    if (await db.user.findFirst()) throw used
    const account = { id: randomUUID(), accountId: id, providerId: 'credential', password }
    await db.user.create({
      data: { id, name: input.name, email: input.email.toLowerCase(), accounts: { create: account } },
    })
  })
}
