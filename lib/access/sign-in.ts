import { betterAuth } from 'better-auth'
import { prismaAdapter } from 'better-auth/adapters/prisma'
import { logger } from '@/lib/platform/logger'
import type { Runtime } from '@/lib/platform/runtime'

export const MIN_PASSWORD_LENGTH = 10
export const MAX_PASSWORD_LENGTH = 128
/** The server sets it from the socket on every request, so a client cannot choose its own. */
export const CLIENT_ADDRESS_HEADER = 'x-millrace-client'
/** The only ones of better-auth's routes that are served. */
export const SIGN_IN_ROUTES = new Set(['/api/auth/sign-in/email', '/api/auth/sign-out'])

export type SignIn = ReturnType<typeof createSignIn>

export function createSignIn({ db, vault, redisPrefix }: Runtime, ownUrl: string) {
  return betterAuth({
    baseURL: ownUrl,
    secret: vault.derive('sessions'),
    database: prismaAdapter(db, { provider: 'postgresql' }),
    emailAndPassword: {
      enabled: true,
      disableSignUp: true,
      minPasswordLength: MIN_PASSWORD_LENGTH,
      maxPasswordLength: MAX_PASSWORD_LENGTH,
    },
    // The gate has refused every other origin before a request gets here.
    trustedOrigins: (request) => [request?.headers.get('origin') ?? ownUrl],
    session: { expiresIn: 7 * 24 * 60 * 60, disableSessionRefresh: true },
    rateLimit: {
      enabled: true,
      storage: 'database',
      customRules: { '/sign-in/email': { window: 60, max: 10 } },
    },
    advanced: {
      // Browsers share cookies among a host's ports, where another installation may run.
      cookiePrefix: redisPrefix,
      useSecureCookies: ownUrl.startsWith('https:'),
      ipAddress: { ipAddressHeaders: [CLIENT_ADDRESS_HEADER] },
    },
    logger: { level: 'error', log: (_level, message) => logger.warn(`Sign-in: ${message}`) },
    telemetry: { enabled: false },
  })
}
