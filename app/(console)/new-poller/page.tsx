import { NewPollerPage } from '@/components/pollers/form-pages'

export const metadata = { title: 'New poller' }

export default function Page() {
  return <NewPollerPage />
}
