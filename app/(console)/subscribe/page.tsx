import { SubscribePage } from '@/components/subscriptions/subscribe-page'

export const metadata = { title: 'New subscription' }

export default function Page() {
  return <SubscribePage />
}
