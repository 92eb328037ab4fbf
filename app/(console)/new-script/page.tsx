import { NewScriptPage } from '@/components/scripts/script-page'

export const metadata = { title: 'New script' }

export default function Page() {
  return <NewScriptPage />
}
