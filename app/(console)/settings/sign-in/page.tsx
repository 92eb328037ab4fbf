import { ProviderPage } from '@/components/access/provider-page'

export const metadata = { title: 'Sign-in' }

export default function Page() {
  return <ProviderPage />
}
