import { z } from 'zod'
import { invalidFields } from '@/lib/platform/problem'

const part = z.string().trim().min(1).max(150)

/** What an upload may say beside its file. Each wins over the file's name. */
export const uploadFields = z.object({
  provider: part.optional().meta({ title: 'Provider', description: 'Who supplies the titles.' }),
  zone: part
    .optional()
    .meta({ title: 'Zone', description: 'A region or consortium.', placeholder: 'Global' }),
  package: part.optional().meta({ title: 'Package', description: 'The collection that the file lists.' }),
  date: z.iso
    .date('Use a real date, as YYYY-MM-DD')
    .optional()
    .meta({ title: 'Date', description: 'When the list was made.' }),
  force: z
    .stringbool('Use true or false')
    .optional()
    .describe('Publish the sound rows even if others are not.'),
})
export type UploadFields = z.output<typeof uploadFields>

export interface PackageVersion {
  provider: string
  zone: string
  package: string
  date: string
}

// Provider_Zone_Package_Date; Phase I has no zone.
const FILE_NAME =
  /^(?<provider>[^_]+)_(?:(?<zone>[^_]+)_)?(?<package>.+)_(?<date>\d{4}-\d\d-\d\d)(?<force>_FORCE)?(?: \(\d+\))?\.\w+$/i

export function identifyUpload(fileName: string, given: UploadFields): PackageVersion & { force: boolean } {
  const named = FILE_NAME.exec(fileName)?.groups ?? {}
  const version = {
    provider: given.provider ?? named.provider,
    zone: given.zone ?? named.zone ?? 'Global',
    package: given.package ?? named.package,
    date: given.date ?? uploadFields.shape.date.safeParse(named.date).data,
  }
  const { provider, date } = version
  if (provider && version.package && date) {
    return {
      ...version,
      provider,
      package: version.package,
      date,
      force: given.force ?? Boolean(named.force),
    }
  }
  const message =
    'Not in the file name. Give it as a field, or name the file Provider_Zone_Package_YYYY-MM-DD.txt'
  const missing = Object.entries(version).filter(([, value]) => !value)
  throw invalidFields(
    missing.map(([field]) => ({ field, message })),
    422,
  )
}
