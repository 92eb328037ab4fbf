'use client'

import { redirect } from 'next/navigation'
import { useRefusal } from '@/components/api/permissions'
import { KeysPage } from './keys-page'

export function FirstTab() {
  return useRefusal(['admin']) ? redirect('/settings/account') : <KeysPage />
}
