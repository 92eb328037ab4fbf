import { z } from 'zod'
import { operation } from '@/lib/api/operation'
import { pageOf } from '@/lib/platform/schemas'
import { uploadFields } from '@/lib/sources/kbart/package-version'
import { receiveUpload } from '@/lib/sources/kbart/receive-upload'
import {
  cancelUpload,
  listUploads,
  releaseUpload,
  uploadListQuery,
  uploadSummary,
  uploadView,
  viewUpload,
} from '@/lib/sources/kbart/uploads'

export const kbartOperations = [
  operation('POST /kbart/uploads', {
    summary: 'Upload a KBART file',
    status: 202,
    accepts: { 'multipart/form-data': uploadFields.extend({ file: z.file() }) },
    answer: z.object({ id: z.string() }),
    run: async ({ runtime, request, actor }) => ({ id: await receiveUpload(runtime, request, actor.name) }),
  }),
  operation('GET /kbart/uploads', {
    summary: 'List uploads, newest first',
    query: uploadListQuery,
    answer: pageOf(uploadSummary),
    run: ({ runtime, query }) => listUploads(runtime, query),
  }),
  operation('GET /kbart/uploads/{id}', {
    summary: 'Read an upload',
    answer: uploadView,
    run: ({ runtime, params }) => viewUpload(runtime, params.id),
  }),
  operation('POST /kbart/uploads/{id}/publish', {
    summary: 'Publish the sound rows of a held upload',
    answer: uploadView,
    run: async ({ runtime, params }) => {
      await releaseUpload(runtime, params.id)
      return viewUpload(runtime, params.id)
    },
  }),
  operation('POST /kbart/uploads/{id}/cancel', {
    summary: 'Give up on an upload that is held or being checked',
    answer: uploadView,
    run: async ({ runtime, params, actor }) => {
      await cancelUpload(runtime, params.id, actor.name)
      return viewUpload(runtime, params.id)
    },
  }),
] as const
