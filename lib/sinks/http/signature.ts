// https://www.standardwebhooks.com
import { createHmac, createSecretKey, type KeyObject, randomBytes } from 'node:crypto'

const PREFIX = 'whsec_'
const bytesOf = (secret: string) => Buffer.from(secret.slice(PREFIX.length), 'base64')

export const newSigningSecret = () => PREFIX + randomBytes(32).toString('base64')

export function isSigningSecret(text: string): boolean {
  const { length } = bytesOf(text)
  return /^whsec_[A-Za-z0-9+/]+={0,2}$/.test(text) && length >= 16 && length <= 128
}

export const signingKey = (secret: string): KeyObject => createSecretKey(bytesOf(secret))

/** The value of `webhook-signature`. `timestamp` is in seconds. */
export function sign(key: KeyObject, id: string, timestamp: string, body: Buffer): string {
  return `v1,${createHmac('sha256', key).update(`${id}.${timestamp}.`).update(body).digest('base64')}`
}
