import { NewDatasetPage } from '@/components/datasets/new-dataset-page'

export const metadata = { title: 'New dataset' }

export default function Page() {
  return <NewDatasetPage />
}
