import { PackagesPage } from '@/components/kbart/packages-page'

export const metadata = { title: 'KBART packages' }

export default function Page() {
  return <PackagesPage />
}
