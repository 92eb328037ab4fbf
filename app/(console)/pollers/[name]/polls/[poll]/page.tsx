import { PollPage } from '@/components/pollers/poll-page'

export const metadata = { title: 'Poll' }

export default async function Page({ params }: { params: Promise<{ name: string; poll: string }> }) {
  return <PollPage {...(await params)} />
}
