import { z } from 'zod'
import { headerNameFault, isHeaderText, outboundUrl } from './outbound-fields'

const required = z.string().trim().min(1, 'Required').max(8000)

const apiKey = z
  .strictObject({
    type: z.literal('apiKey'),
    in: z
      .enum(['header', 'query'])
      .default('header')
      .meta({ title: 'Send the key', labels: { header: 'In a header', query: 'In the query' } }),
    name: required.max(200).meta({ title: 'Header or parameter', placeholder: 'X-API-Key' }),
    key: required
      .refine(isHeaderText, 'Use one line of ASCII characters')
      .meta({ title: 'Key', secret: true }),
  })
  .superRefine((auth, context) => {
    const message = auth.in === 'header' && headerNameFault(auth.name)
    if (message) context.addIssue({ code: 'custom', path: ['name'], message })
  })
  .meta({ title: 'API key' })

const oauth2 = z
  .strictObject({
    type: z.literal('oauth2'),
    tokenUrl: outboundUrl.meta({ title: 'Token URL', placeholder: 'https://login.example.org/oauth/token' }),
    clientAuth: z
      .enum(['basic', 'body'])
      .default('basic')
      .meta({
        title: 'Send the client secret',
        labels: { basic: 'In a Basic header', body: 'In the request body' },
      }),
    clientId: required.meta({ title: 'Client ID' }),
    clientSecret: required.meta({ title: 'Client secret', secret: true }),
    scope: z.string().trim().max(2000).optional().meta({ title: 'Scope', placeholder: 'None' }),
    audience: z.string().trim().max(2000).optional().meta({ title: 'Audience', placeholder: 'None' }),
  })
  .meta({ title: 'OAuth2 client credentials' })
export type OAuth2Settings = z.output<typeof oauth2>

/** How Millrace proves itself to a service that it calls. `openCredentials` puts it to use. */
export const outboundAuth = z
  .discriminatedUnion('type', [
    z.strictObject({ type: z.literal('none') }).meta({ title: 'None' }),
    z
      .strictObject({
        type: z.literal('basic'),
        username: required
          .regex(/^[^:]*$/, 'Basic authentication allows no colon in a user name')
          .meta({ title: 'User name' }),
        password: z.string().max(2000).optional().meta({ title: 'Password', secret: true }),
      })
      .meta({ title: 'Basic' }),
    z
      .strictObject({
        type: z.literal('bearer'),
        token: required
          .refine(isHeaderText, 'Use one line of ASCII characters')
          .refine((text) => !/^bearer\s/i.test(text), 'Leave out the word "Bearer"')
          .meta({ title: 'Token', secret: true }),
      })
      .meta({ title: 'Bearer token' }),
    apiKey,
    oauth2,
  ])
  .default({ type: 'none' })
  .meta({ title: 'Authentication', inset: true })
export type OutboundAuth = z.output<typeof outboundAuth>
