import { TracePage } from '@/components/trace/trace-page'

export const metadata = { title: 'Trace' }

export default function Page() {
  return <TracePage />
}
