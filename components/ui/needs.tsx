import type { ReactNode } from 'react'
import { useRefusal } from '@/components/api/permissions'
import type { Permission } from '@/lib/access/permissions'
import { Withheld } from './states'

/** Its children for whoever has the permissions, and the reason for anyone else. */
export function Needs({
  permissions,
  title,
  children,
}: {
  permissions: Permission[]
  title: string
  children: ReactNode
}) {
  const refusal = useRefusal(permissions)
  return refusal ? <Withheld title={title} why={refusal} /> : children
}
