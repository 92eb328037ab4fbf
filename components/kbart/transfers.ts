import { useSyncExternalStore } from 'react'
import type { ApiError } from '@/components/api/client'
import { postFile } from '@/components/api/send-file'

/** A file on its way to the server. */
export interface Transfer {
  id: number
  file: File
  fields: Record<string, unknown>
  /** From 0 to 1. */
  sent: number
  error?: ApiError
  cancel(): void
}

// Kept outside React, so that a transfer goes on while its user looks at other pages.
let transfers: Transfer[] = []
let lastId = 0
// Files go one after another, so that they arrive in order and leave the browser connections for the page.
let lastSent = Promise.resolve()
const listeners = new Set<() => void>()

function change(next: Transfer[]): void {
  transfers = next
  window.onbeforeunload = next.some(({ error }) => !error) ? (event) => event.preventDefault() : null
  for (const listener of listeners) listener()
}

function subscribe(listener: () => void) {
  listeners.add(listener)
  return () => listeners.delete(listener)
}

const current = () => transfers
export const useTransfers = () => useSyncExternalStore(subscribe, current, current)

/** Resolves when the server has taken the file or refused it. */
export function sendFile(file: File, given: Record<string, unknown>): Promise<void> {
  const fields = Object.fromEntries(Object.entries(given).filter(([, value]) => value))
  const id = ++lastId
  const update = (news: Partial<Transfer>) =>
    change(transfers.map((each) => (each.id === id ? { ...each, ...news } : each)))
  const remove = () => change(transfers.filter((each) => each.id !== id))
  const aborter = new AbortController()
  const cancel = () => {
    aborter.abort()
    remove()
  }
  change([...transfers, { id, file, fields, sent: 0, cancel }])

  const sending = { fields, onProgress: (sent: number) => update({ sent }), signal: aborter.signal }
  lastSent = lastSent.then(() =>
    postFile('POST /kbart/uploads', file, sending).then(remove, (error) => update({ error })),
  )
  return lastSent
}
