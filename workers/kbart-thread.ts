import { importUpload } from '@/lib/sources/kbart/intake/import-upload'
import type { ClaimedUpload } from '@/lib/sources/kbart/intake/upload-lease'
import { serveTasks } from './file-threads'

serveTasks<ClaimedUpload>(3, (pool, upload, onProgress) => importUpload({ pool, upload, onProgress }))
