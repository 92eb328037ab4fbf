import { TitlesPage } from '@/components/kbart/titles-page'

export const metadata = { title: 'KBART titles' }

export default function Page() {
  return <TitlesPage />
}
