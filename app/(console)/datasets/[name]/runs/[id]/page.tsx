import { RunPage } from '@/components/datasets/run-page'

export const metadata = { title: 'Dataset run' }

export default async function Page({ params }: { params: Promise<{ name: string; id: string }> }) {
  return <RunPage {...(await params)} />
}
