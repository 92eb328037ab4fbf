import { UploadsPage } from '@/components/kbart/uploads-page'

export const metadata = { title: 'KBART' }

export default function Page() {
  return <UploadsPage />
}
