import { EditPollerPage } from '@/components/pollers/form-pages'

export const metadata = { title: 'Edit poller' }

export default async function Page({ params }: { params: Promise<{ name: string }> }) {
  return <EditPollerPage {...(await params)} />
}
