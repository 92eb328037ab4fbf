import { GroupPage } from '@/components/groups/group-page'

export const metadata = { title: 'Group' }

export default async function Page({ params }: { params: Promise<{ group: string }> }) {
  return <GroupPage {...(await params)} />
}
