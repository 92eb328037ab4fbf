import { DeadLettersPage } from '@/components/dead-letters/dead-letters-page'

export const metadata = { title: 'Dead letters' }

export default function Page() {
  return <DeadLettersPage />
}
