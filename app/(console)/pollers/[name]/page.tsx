import { PollerPage } from '@/components/pollers/poller-page'

export const metadata = { title: 'Poller' }

export default async function Page({ params }: { params: Promise<{ name: string }> }) {
  return <PollerPage {...(await params)} />
}
