import { MessagePage } from '@/components/messages/message-page'

export const metadata = { title: 'Message' }

export default async function Page({ params }: { params: Promise<{ id: string }> }) {
  return <MessagePage {...(await params)} />
}
