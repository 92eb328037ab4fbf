import { KafkaSourcePage } from '@/components/kafka/source-page'

export const metadata = { title: 'Kafka source' }

export default async function Page({ params }: { params: Promise<{ name: string }> }) {
  return <KafkaSourcePage {...(await params)} />
}
