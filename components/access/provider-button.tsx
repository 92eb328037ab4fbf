import { useApi } from '@/components/api/hooks'
import { buttonClass } from '@/components/ui/button'

/** Nothing, unless there is an OpenID Connect provider. */
export function ProviderButton({ next }: { next: string }) {
  const provider = useApi('GET /sign-in/options', {}, { every: false }).data?.provider
  if (!provider) return null
  return (
    <div className="mt-4 border-t pt-4">
      <a href={`/api/auth/oidc/start?${new URLSearchParams({ next })}`} className={buttonClass({}, 'w-full')}>
        Continue with {provider}
      </a>
    </div>
  )
}
