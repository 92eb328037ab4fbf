import { SubscriptionPage } from '@/components/subscriptions/subscription-page'

export const metadata = { title: 'Subscription' }

export default async function Page({ params }: { params: Promise<{ group: string; topic: string }> }) {
  return <SubscriptionPage {...(await params)} />
}
