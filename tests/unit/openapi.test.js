import { expect, test } from 'vitest'
import { openApiDocument } from '@/lib/api/openapi'
import { operations } from '@/lib/api/operations'

const document = openApiDocument(operations)

test('each operation has an id of its own, and says what its key must allow', () => {
  const all = Object.values(document.paths).flatMap(Object.values)
  expect(new Set(all.map(({ operationId }) => operationId)).size).toBe(operations.length)
  expect(document.paths['/topics/{topic}'].put).toMatchObject({
    operationId: 'putTopicsByTopic',
    tags: ['Topics'],
    security: [{ apiKey: ['operate'] }],
  })
})

test('the document stays small enough for every form to load', () => {
  expect(JSON.stringify(document).length).toBeLessThan(1_500_000)
  const { sink } =
    document.paths['/groups/{group}/subscriptions/{topic}'].put.requestBody.content['application/json'].schema
      .properties
  expect(JSON.stringify(sink)).not.toContain('$ref')
})

test('every reference leads somewhere', () => {
  const references = [...JSON.stringify(document).matchAll(/"\$ref":"#\/([^"]*)"/g)].map(([, path]) => path)
  const follow = (path) => path.split('/').reduce((at, step) => at?.[step], document)
  expect(references).not.toEqual([])
  expect([...new Set(references)].filter((path) => !follow(path))).toEqual([])
})
