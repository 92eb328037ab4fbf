import { KafkaSourcesPage } from '@/components/kafka/sources-page'

export const metadata = { title: 'Kafka' }

export default function Page() {
  return <KafkaSourcesPage />
}
