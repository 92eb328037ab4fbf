import { TopicPage } from '@/components/topics/topic-page'

export const metadata = { title: 'Topic' }

export default async function Page({ params }: { params: Promise<{ topic: string }> }) {
  return <TopicPage {...(await params)} />
}
