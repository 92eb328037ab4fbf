import { FirstTab } from '@/components/access/first-tab'

export const metadata = { title: 'API keys' }

export default function Page() {
  return <FirstTab />
}
