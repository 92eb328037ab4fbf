'use client'

import { useState } from 'react'
import { api } from '@/components/api/client'
import { useAction, useApi } from '@/components/api/hooks'
import { TextField } from '@/components/form/field'
import { Form } from '@/components/form/form'
import { Button } from '@/components/ui/button'
import { Card, Facts } from '@/components/ui/page'
import { Loaded } from '@/components/ui/states'
import { NewPassword, ROLE_TEXT } from './fields'
import { SettingsPage } from './settings-page'

const NO_BODIES = 'Hidden from you, since they can hold personal data. An admin can allow them.'

export function AccountPage() {
  const me = useApi('GET /me', {}, { every: false })
  return (
    <SettingsPage>
      <div className="grid items-start gap-5 lg:grid-cols-2">
        <Card title="Your access" padded>
          <Loaded query={me}>
            {({ name, role, permissions }) => (
              <Facts
                items={[
                  ['Email', name],
                  ['Role', role && ROLE_TEXT[role][0]],
                  ['Message bodies', permissions.includes('bodies') ? 'You may read them.' : NO_BODIES],
                ]}
              />
            )}
          </Loaded>
        </Card>
        <Card title="Change your password" padded>
          <PasswordForm />
        </Card>
      </div>
    </SettingsPage>
  )
}

function PasswordForm() {
  const blank = { current: '', password: '' }
  const [body, setBody] = useState(blank)
  const change = useAction(() => api('POST /me/password', { body }), {
    inline: true,
    done: 'Your password is changed, and your other sessions have ended.',
    onDone: () => setBody(blank),
  })
  const button = (
    <Button type="submit" look="primary" needs={[]} busy={change.isPending}>
      Change password
    </Button>
  )
  return (
    <Form error={change.error} onSubmit={change.mutate} buttons={button}>
      <TextField
        name="current"
        label="Current password"
        type="password"
        autoComplete="current-password"
        value={body.current}
        onChange={(current) => setBody({ ...body, current })}
      />
      <NewPassword
        label="New password"
        value={body.password}
        onChange={(password) => setBody({ ...body, password })}
      />
    </Form>
  )
}
