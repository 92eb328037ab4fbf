import { ApiReferencePage } from '@/components/api-reference/api-reference-page'

export const metadata = { title: 'API reference' }

export default function Page() {
  return <ApiReferencePage />
}
