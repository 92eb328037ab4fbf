import { z } from 'zod'
import { hostRefusal } from '@/lib/platform/address-guard'
import { MASK } from '@/lib/platform/secret-fields'
import { isSigningSecret, newSigningSecret } from './signature'

const endpointUrl = z
  .string()
  .trim()
  .max(2000)
  .superRefine((text, context) => {
    const fault = urlFault(text)
    if (fault) context.addIssue(fault)
  })

function urlFault(text: string): string | undefined {
  const url = URL.parse(text)
  if (!url || !/^https?:$/.test(url.protocol)) return 'Use an address that begins with http:// or https://'
  if (url.username || url.password) return 'Leave the user name and password out of the address'
  return hostRefusal(url.hostname)
}

export const httpSettings = z
  .strictObject({
    type: z.literal('http'),
    urls: z.array(endpointUrl).min(1, 'Give at least one address').max(32).meta({
      title: 'Endpoint',
      description:
        'Each message is sent to one of these, and to the next after an error. Any 2xx answer is a success.',
      placeholder: 'https://example.org/hooks/orders',
    }),
    secret: z
      .string()
      .refine(
        (text) => text === MASK || isSigningSecret(text),
        'Use whsec_ followed by 16 to 128 bytes in base64',
      )
      .optional()
      .meta({
        title: 'Signing secret',
        description: 'Signs each request as Standard Webhooks says.',
        placeholder: 'Generated',
        secret: true,
        advanced: true,
      }),
  })
  .meta({ title: 'HTTP push' })
export type HttpSettings = z.output<typeof httpSettings>

export const completeHttpSettings = (
  given: HttpSettings,
  stored: HttpSettings | undefined,
): HttpSettings => ({
  ...given,
  secret: given.secret ?? stored?.secret ?? newSigningSecret(),
})

/** Hosts only: many services put a token in the path. */
export const httpTarget = ({ urls }: HttpSettings) =>
  [...new Set(urls.map((url) => new URL(url).host))].join(', ')
