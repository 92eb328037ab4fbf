import { SetupPage } from '@/components/access/setup-page'

export const metadata = { title: 'Welcome' }

export default function Page() {
  return <SetupPage />
}
