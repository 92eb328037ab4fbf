import { operation } from '@/lib/api/operation'
import {
  groupListQuery,
  groupSettings,
  groupView,
  listGroups,
  putGroup,
  viewGroup,
} from '@/lib/delivery/groups'
import { pageOf } from '@/lib/platform/schemas'

export const groupOperations = [
  operation('GET /groups', {
    summary: 'List groups',
    query: groupListQuery,
    answer: pageOf(groupView),
    run: ({ runtime, query }) => listGroups(runtime.sql, query),
  }),
  operation('GET /groups/{group}', {
    summary: 'Read a group',
    answer: groupView,
    run: ({ runtime, params }) => viewGroup(runtime.sql, params.group),
  }),
  operation('PUT /groups/{group}', {
    summary: 'Create or update a group',
    body: groupSettings,
    answer: groupView,
    run: async ({ runtime, params, body }) => {
      await putGroup(runtime, params.group, body)
      return viewGroup(runtime.sql, params.group)
    },
  }),
] as const
