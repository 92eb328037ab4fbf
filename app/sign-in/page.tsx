import { SignInPage } from '@/components/access/sign-in-page'

export const metadata = { title: 'Sign in' }

export default function Page() {
  return <SignInPage />
}
