import { MessagePage } from '@/components/topics/message-page'

export const metadata = { title: 'Message' }

export default async function Page({ params }: { params: Promise<{ id: string }> }) {
  return <MessagePage {...(await params)} />
}
