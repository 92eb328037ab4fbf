'use client'

import clsx from 'clsx'
import { X } from 'lucide-react'
import { Dialog as Radix } from 'radix-ui'
import { type ComponentProps, type ReactNode, useState } from 'react'
import { useAction } from '@/components/api/hooks'
import { Button, buttonClass } from './button'

interface DialogProps {
  title: string
  description?: ReactNode
  wide?: boolean
  onClose(): void
  children: ReactNode
}

/** Open for as long as it is rendered. */
export function Dialog({ title, description, wide, onClose, children }: DialogProps) {
  const [opener] = useState(() => (typeof document === 'undefined' ? null : document.activeElement))
  return (
    <Radix.Root open onOpenChange={onClose}>
      <Radix.Portal>
        <Radix.Overlay className="fixed inset-0 z-40 grid items-start justify-items-center overflow-y-auto bg-scrim p-4 md:pt-[10vh]">
          <Radix.Content
            className={clsx(
              'relative w-full min-w-0 rounded-xl border bg-surface p-5 shadow-2xl',
              wide ? 'max-w-3xl' : 'max-w-lg',
            )}
            onCloseAutoFocus={() => opener instanceof HTMLElement && opener.focus()}
            {...(!description && { 'aria-describedby': undefined })}
          >
            <Radix.Title className="pr-8 text-lg font-semibold wrap-anywhere">{title}</Radix.Title>
            {description && (
              <Radix.Description className="mt-1 text-muted wrap-anywhere">{description}</Radix.Description>
            )}
            <div className="mt-4">{children}</div>
            <Radix.Close
              aria-label="Close"
              className={buttonClass({ look: 'quiet', small: true }, 'absolute top-4 right-4')}
            >
              <X />
            </Radix.Close>
          </Radix.Content>
        </Radix.Overlay>
      </Radix.Portal>
    </Radix.Root>
  )
}

type ButtonProps = Omit<ComponentProps<typeof Button>, 'title'>

/** A button that opens a dialog. A primary or dangerous one is taken to lead to a change. */
export function DialogButton({ dialog, ...button }: ButtonProps & { dialog(close: () => void): ReactNode }) {
  const [open, setOpen] = useState(false)
  const changes = button.look === 'primary' || button.look === 'danger'
  return (
    <>
      <Button needs={changes ? ['operate'] : []} {...button} onClick={() => setOpen(true)} />
      {open && dialog(() => setOpen(false))}
    </>
  )
}

interface Confirmation<Result> {
  title: string
  /** What will happen, in numbers and names. */
  consequence: ReactNode
  verb: string
  run(): Promise<Result>
  done: string | ((result: Result) => string)
  onDone?(): void
}

export function ConfirmButton<Result>({
  confirm,
  ...button
}: ButtonProps & { confirm: Confirmation<Result> }) {
  const [open, setOpen] = useState(false)
  const close = () => setOpen(false)
  const action = useAction(confirm.run, {
    done: confirm.done,
    onDone() {
      close()
      confirm.onDone?.()
    },
  })
  return (
    <>
      <Button needs={['operate']} {...button} onClick={() => setOpen(true)} />
      {open && (
        <Dialog title={confirm.title} description={confirm.consequence} onClose={close}>
          <div className="flex justify-end gap-2">
            <Button onClick={close}>Cancel</Button>
            <Button
              look={button.look === 'danger' ? 'danger' : 'primary'}
              needs={button.needs}
              busy={action.isPending}
              onClick={() => action.mutate()}
            >
              {confirm.verb}
            </Button>
          </div>
        </Dialog>
      )}
    </>
  )
}
