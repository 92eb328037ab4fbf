'use client'

import { useState } from 'react'
import { useAction } from '@/components/api/hooks'
import { TextField } from '@/components/form/field'
import { Form } from '@/components/form/form'
import { Button } from '@/components/ui/button'
import { useUrlState } from '@/components/ui/url-state'
import { Entrance, signIn } from './entrance'

export function SignInPage() {
  const next = useUrlState().get('next') ?? '/'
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
      note="No account yet? When Millrace starts, it prints a link for creating the first admin."
    >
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
    </Entrance>
  )
}
