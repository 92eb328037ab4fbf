import { InvitationPage } from '@/components/access/invitation-page'

export const metadata = { title: 'Invitation' }

export default function Page() {
  return <InvitationPage />
}
