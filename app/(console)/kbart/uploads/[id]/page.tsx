import { UploadPage } from '@/components/kbart/upload-page'

export const metadata = { title: 'KBART upload' }

export default async function Page({ params }: { params: Promise<{ id: string }> }) {
  return <UploadPage {...(await params)} />
}
