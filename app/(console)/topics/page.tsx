import { TopicsPage } from '@/components/topics/topics-page'

export const metadata = { title: 'Topics' }

export default function Page() {
  return <TopicsPage />
}
