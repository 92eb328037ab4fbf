'use client'

import { useApi } from '@/components/api/hooks'
import { links } from '@/components/api/links'
import { ButtonLink } from '@/components/ui/button'
import { formatCount } from '@/components/ui/format'
import { List } from '@/components/ui/list'
import { NameCell } from '@/components/ui/name-cell'
import { EmptyState } from '@/components/ui/states'
import type { Column } from '@/components/ui/table'
import { useListState } from '@/components/ui/url-state'
import { KbartPage } from './kbart-page'
import { ChangeCounts, type Upload } from './upload-status'

const COLUMNS: Column<Upload>[] = [
  {
    title: 'Package',
    sort: 'package',
    cell: (version) => (
      <NameCell name={version.package} href={links.kbartPackage(version.packageId)} note={version.zone} />
    ),
  },
  { title: 'Provider', sort: 'provider', cell: ({ provider }) => provider },
  { title: 'Version', sort: 'date', numeric: true, cell: ({ date }) => date },
  { title: 'Titles', sort: 'titles', numeric: true, minor: true, cell: ({ titles }) => formatCount(titles) },
  { title: 'Last changes', numeric: true, minor: true, cell: (version) => <ChangeCounts upload={version} /> },
]

export function PackagesPage() {
  const list = useListState({ sort: 'provider' })
  const packages = useApi('GET /kbart/packages', { query: list.query })
  return (
    <KbartPage tab="Packages">
      <List
        title="Packages"
        list={list}
        query={packages}
        columns={COLUMNS}
        keyOf={({ packageId }) => packageId}
        empty={
          <EmptyState
            title="No packages yet"
            action={<ButtonLink href="/kbart">Upload a KBART file</ButtonLink>}
          >
            A package appears here once a file of it is published.
          </EmptyState>
        }
      />
    </KbartPage>
  )
}
