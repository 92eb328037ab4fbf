/**
 * - `read`: settings, counts and states.
 * - `bodies`: what messages, records and files hold.
 * - `publish`: append messages and upload files.
 * - `consume`: pull and acknowledge.
 * - `operate`: create, change, start, stop and delete.
 * - `admin`: people, keys and the audit log.
 */
export const PERMISSIONS = ['read', 'bodies', 'publish', 'consume', 'operate', 'admin'] as const
export type Permission = (typeof PERMISSIONS)[number]
