'use client'

import { QueryClient, QueryClientProvider } from '@tanstack/react-query'
import { type CSSProperties, type ReactNode, useEffect, useState } from 'react'
import { Toaster } from 'sonner'

// Millrace often runs on a network with no way out, where the browser may call itself offline.
const networkMode = 'always'
// A page that is opened again shows what was kept until fresh figures come, so nothing is kept for long.
const gcTime = 3_000
const FOR_EVER = Number.POSITIVE_INFINITY
const TOAST_COLOURS = {
  '--normal-bg': 'var(--color-surface)',
  '--normal-border': 'var(--color-edge)',
  '--normal-text': 'var(--color-ink)',
  fontFamily: 'inherit',
} as CSSProperties

export function Providers({ children }: { children: ReactNode }) {
  const [client] = useState(() => {
    const client = new QueryClient({
      defaultOptions: { queries: { retry: false, networkMode, gcTime }, mutations: { networkMode } },
    })
    client.setQueryDefaults(['GET /openapi.json'], { staleTime: FOR_EVER, gcTime: FOR_EVER })
    return client
  })
  // Pages get all their data in the browser. Rendered on the server, they would only add forms that do not work yet.
  const [inBrowser, setInBrowser] = useState(false)
  useEffect(() => setInBrowser(true), [])
  return (
    <QueryClientProvider client={client}>
      {inBrowser && children}
      <Toaster position="bottom-right" style={TOAST_COLOURS} />
    </QueryClientProvider>
  )
}
