import { ScriptPage } from '@/components/scripts/script-page'

export const metadata = { title: 'Script' }

export default async function Page({ params }: { params: Promise<{ name: string }> }) {
  return <ScriptPage {...(await params)} />
}
