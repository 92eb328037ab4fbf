'use client'

import { useState } from 'react'
import { useAction } from '@/components/api/hooks'
import { TextField } from '@/components/form/field'
import { Form } from '@/components/form/form'
import { Button } from '@/components/ui/button'
import { useUrlState } from '@/components/ui/url-state'
import { REFUSALS } from '@/lib/access/oidc/refusals'
import { Entrance, signIn } from './entrance'
import { ProviderButton } from './provider-button'

export function SignInPage() {
  const url = useUrlState()
  const next = url.get('next') ?? '/'
  const refusal = Object.entries(REFUSALS).find(([code]) => code === url.get('refused'))?.[1]
  const [email, setEmail] = useState('')
  const [password, setPassword] = useState('')
  const enter = useAction(() => signIn(email, password), {
    inline: true,
    onDone() {
      // A link must not be able to send someone on to another site.
      const target = URL.parse(next, location.origin)
      location.assign(
        target?.origin === location.origin && target.protocol === location.protocol ? target.href : '/',
      )
    },
  })
  return (
    <Entrance
      title="Sign in"
      note="No account, or forgot your password? An admin can give you a link. Until there is an admin, Millrace prints one when it starts."
    >
      {refusal && (
        <p role="alert" className="mb-4 rounded-md bg-bad/10 px-3 py-2 text-sm text-bad">
          {refusal}
        </p>
      )}
      <Form
        error={enter.error}
        onSubmit={enter.mutate}
        buttons={
          <Button type="submit" look="primary" className="w-full" busy={enter.isPending || enter.isSuccess}>
            Sign in
          </Button>
        }
      >
        <TextField
          name="email"
          label="Email"
          type="email"
          autoComplete="username"
          autoFocus
          value={email}
          onChange={setEmail}
        />
        <TextField
          name="password"
          label="Password"
          type="password"
          autoComplete="current-password"
          value={password}
          onChange={setPassword}
        />
      </Form>
      <ProviderButton next={next} />
    </Entrance>
  )
}
