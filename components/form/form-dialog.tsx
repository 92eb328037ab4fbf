import { type ReactNode, useState } from 'react'
import type { Route } from '@/components/api/client'
import { useAction } from '@/components/api/hooks'
import { Button } from '@/components/ui/button'
import { Dialog } from '@/components/ui/dialog'
import { Loaded } from '@/components/ui/states'
import { Form } from './form'
import { bodyFrom, useBodySchema, type Values } from './schema'
import { SchemaFields } from './schema-fields'

interface FormDialogProps<Result> {
  title: string
  description?: ReactNode
  /** The operation whose body the form is. */
  route: Route
  initial?: Values
  editing?: boolean
  omit?: string[]
  verb: string
  submit(body: Values): Promise<Result>
  onDone?(result: Result): void
  onClose(): void
  /** Fields that come before the schema's. */
  children?: ReactNode
}

export function FormDialog<Result>(props: FormDialogProps<Result>) {
  const {
    title,
    description,
    route,
    initial = {},
    editing,
    omit,
    verb,
    submit,
    onDone,
    onClose,
    children,
  } = props
  const schema = useBodySchema(route)
  const [values, setValues] = useState(initial)
  const save = useAction(submit, {
    inline: true,
    onDone(result) {
      onClose()
      onDone?.(result)
    },
  })
  return (
    <Dialog title={title} description={description} onClose={onClose}>
      <Loaded query={schema}>
        {(loaded) => (
          <Form
            error={save.error}
            onSubmit={() => save.mutate(bodyFrom(loaded, values) as Values)}
            buttons={
              <>
                <Button onClick={onClose}>Cancel</Button>
                <Button type="submit" look="primary" busy={save.isPending}>
                  {verb}
                </Button>
              </>
            }
          >
            {children}
            <SchemaFields
              schema={loaded}
              values={values}
              onChange={setValues}
              editing={editing}
              omit={omit}
            />
          </Form>
        )}
      </Loaded>
    </Dialog>
  )
}
