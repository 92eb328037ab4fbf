import { operation } from '@/lib/api/operation'
import { listQuery, pageOf } from '@/lib/platform/schemas'
import { placesOfUpload, placesView, reachRequest, reachView, readReach } from '@/lib/trace/reach'

export const traceOperations = [
  operation('POST /topics/{topic}/reach', {
    summary: "Count how far each subscription has got with some of a topic's messages",
    needs: ['read'],
    query: listQuery,
    body: reachRequest,
    answer: pageOf(reachView),
    run: ({ runtime, params, body, query }) => readReach(runtime, params.topic, body, query),
  }),
  operation('GET /kbart/uploads/{id}/ranges', {
    summary: "Read where an upload's rows and changes are in their topics",
    answer: placesView,
    run: ({ runtime, params }) => placesOfUpload(runtime, params.id),
  }),
] as const
