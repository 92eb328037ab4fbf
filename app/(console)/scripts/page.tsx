import { ScriptsPage } from '@/components/scripts/scripts-page'

export const metadata = { title: 'Scripts' }

export default function Page() {
  return <ScriptsPage />
}
