import { DatasetPage } from '@/components/datasets/dataset-page'

export const metadata = { title: 'Dataset' }

export default async function Page({ params }: { params: Promise<{ name: string }> }) {
  return <DatasetPage {...(await params)} />
}
