import { PollersPage } from '@/components/pollers/pollers-page'

export const metadata = { title: 'Pollers' }

export default function Page() {
  return <PollersPage />
}
