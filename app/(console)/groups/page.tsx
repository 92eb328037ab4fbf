import { GroupsPage } from '@/components/groups/groups-page'

export const metadata = { title: 'Groups' }

export default function Page() {
  return <GroupsPage />
}
