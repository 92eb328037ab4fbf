import { randomUUID } from 'node:crypto'
import { admit, changePeople, type Db, emailAddress, grantOf, personName } from '@/lib/access/accounts'
import { actingAs, audit } from '@/lib/platform/audit'
import type { User } from '@/lib/platform/generated/client'
import type { Runtime } from '@/lib/platform/runtime'
import type { Identity } from './protocol'
import { Refused } from './refusals'
import type { ProviderSettings } from './settings'

/**
 * The person whom the provider vouches for. The address counts only the first time, and only if it
 * is verified. From then on issuer and subject decide, since an address can pass to someone else.
 */
export async function personFor(runtime: Runtime, settings: ProviderSettings, identity: Identity) {
  const account = { providerId: identity.issuer, accountId: identity.subject }
  const linkedPerson = (db: Db) => db.user.findFirst({ where: { accounts: { some: account } } })
  const known = await linkedPerson(runtime.db)
  if (known) return known

  const email = emailAddress.safeParse(identity.email).data
  const verified = identity.emailVerified ?? settings.trustEmails
  if (!email || String(verified) !== 'true') throw new Refused('unverified')
  const name = personName.safeParse(identity.name).data ?? email
  return actingAs({ type: 'user', name: email }, () =>
    changePeople(runtime, async (db) => {
      const meanwhile = await linkedPerson(db)
      if (meanwhile) return meanwhile
      const person =
        (await db.user.findUnique({ where: { email } })) ?? (await join(db, settings, email, name))
      if (await db.account.findFirst({ where: { userId: person.id, providerId: identity.issuer } }))
        throw new Refused('taken')
      await db.account.create({ data: { ...account, id: randomUUID(), userId: person.id } })
      const after = { issuer: identity.issuer, subject: identity.subject }
      await audit(db, { action: 'person.link', resource: email, after })
      return person
    }),
  )
}

async function join(db: Db, settings: ProviderSettings, email: string, name: string): Promise<User> {
  const invited = await db.invitation.findFirst({
    where: { email, role: { not: null }, expiresAt: { gt: new Date() } },
  })
  if (invited) return admit(db, { email, name }, grantOf(invited), 'invitation')
  const { newcomers, domains } = settings
  if (newcomers === 'refused' || !domains.some((domain) => email.endsWith(`@${domain}`)))
    throw new Refused('uninvited')
  return admit(db, { email, name }, { role: newcomers, bodies: false }, 'provider')
}
