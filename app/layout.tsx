import { GeistMono } from 'geist/font/mono'
import { GeistSans } from 'geist/font/sans'
import type { Metadata } from 'next'
import { type ReactNode, Suspense } from 'react'
import { Providers } from '@/components/shell/providers'
import './globals.css'

export const metadata: Metadata = {
  title: { default: 'Millrace', template: '%s · Millrace' },
  icons: '/icon.svg',
}

// Runs before the first paint, so that a chosen theme never flashes the other one.
const APPLY_THEME = `document.documentElement.dataset.theme = localStorage.getItem('theme') ?? 'system'`

export default function RootLayout({ children }: { children: ReactNode }) {
  return (
    <html lang="en" className={`${GeistSans.variable} ${GeistMono.variable}`} suppressHydrationWarning>
      <head>
        <script>{APPLY_THEME}</script>
      </head>
      <body>
        <Providers>
          <Suspense>{children}</Suspense>
        </Providers>
      </body>
    </html>
  )
}
