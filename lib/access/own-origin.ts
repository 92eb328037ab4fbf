import { readSettings } from '@/lib/platform/settings'

/** The console's address as this request's sender knows it, for links that go back to that sender. */
export const ownOrigin = (headers: Headers | undefined) =>
  readSettings().publicUrl ?? `http://${headers?.get('host')}`
