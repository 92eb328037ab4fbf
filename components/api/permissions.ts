'use client'

import { createContext, useContext } from 'react'
import { type Permission, TO_ROUTE_BODIES, whyNot } from '@/lib/access/permissions'

/** What the person may do. Where that is unknown nothing is held back, since the server decides anyway. */
export const Granted = createContext<Permission[] | undefined>(undefined)

/** Why the person may not do what needs these, or undefined if they may. */
export function useRefusal(needs: Permission[]): string | undefined {
  const granted = useContext(Granted)
  const lacking = needs.filter((each) => granted && !granted.includes(each))
  return lacking.length > 0 ? whyNot(lacking) : undefined
}

/** Pages that are of no use without more than `read`. The first match counts. */
const PAGES: [RegExp, Permission[]][] = [
  [/^\/(subscribe|new-[\w-]+)$/, TO_ROUTE_BODIES],
  [/^\/((pollers|datasets|kafka)|groups\/[^/]+)\/[^/]+\/edit$/, ['operate']],
  [/^\/settings\/(people|sign-in|audit)$/, ['admin']],
]

export function neededAt(address: string): Permission[] {
  const path = address.replace(/[?#].*/, '')
  return PAGES.find(([pattern]) => pattern.test(path))?.[1] ?? []
}
