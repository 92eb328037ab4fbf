import { useSyncExternalStore } from 'react'
import { ApiError } from '@/components/api/client'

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

/** Resolves when the server has taken the file or refused it. `fetch` cannot report what it has sent. */
export function sendFile(file: File, given: Record<string, unknown>): Promise<void> {
  const fields = Object.fromEntries(Object.entries(given).filter(([, value]) => value))
  const id = ++lastId
  const update = (news: Partial<Transfer>) =>
    change(transfers.map((each) => (each.id === id ? { ...each, ...news } : each)))
  const remove = () => change(transfers.filter((each) => each.id !== id))
  const request = new XMLHttpRequest()
  const form = new FormData()
  for (const [name, value] of Object.entries(fields)) form.append(name, String(value))
  form.append('file', file)
  const cancel = () => {
    request.abort()
    remove()
  }
  change([...transfers, { id, file, fields, sent: 0, cancel }])

  const send = (resolve: () => void) => {
    if (!transfers.some((each) => each.id === id)) return resolve()
    request.upload.onprogress = ({ loaded, total }) => update({ sent: loaded / total })
    request.onloadend = () => {
      if (request.status === 202) remove()
      else update({ error: ApiError.fromAnswer(request.status, request.responseText) })
      resolve()
    }
    request.open('POST', '/api/v1/kbart/uploads')
    request.send(form)
  }
  lastSent = lastSent.then(() => new Promise(send))
  return lastSent
}
