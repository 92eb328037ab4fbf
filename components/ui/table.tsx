import clsx from 'clsx'
import { ArrowDown, ArrowUp } from 'lucide-react'
import type { ReactNode } from 'react'
import type { ListState } from './url-state'

export interface Column<Row> {
  title: string
  cell(row: Row): ReactNode
  /** The API's name for ordering by it. */
  sort?: string
  numeric?: boolean
  /** Dropped at phone width. */
  minor?: boolean
  /** The title is for screen readers only. */
  untitled?: boolean
  className?: string
}

interface TableProps<Row> {
  label: string
  columns: Column<Row>[]
  rows: Row[]
  keyOf(row: Row): string | number
  list?: ListState
}

export function Table<Row>({ label, columns, rows, keyOf, list }: TableProps<Row>) {
  const cellClass = ({ numeric, minor, className }: Column<Row>) =>
    clsx(
      'px-3 first:pl-4 last:pr-4',
      numeric && 'whitespace-nowrap text-right',
      minor && 'max-md:hidden',
      className,
    )
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it sideways
    <div tabIndex={0} className="relative overflow-x-auto">
      <table aria-label={label} className="w-full text-left text-sm">
        <thead>
          <tr className="text-muted">
            {columns.map((column) => (
              <Heading key={column.title} column={column} list={list} className={cellClass(column)} />
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr key={keyOf(row)} className="border-t hover:bg-page">
              {columns.map((column) => (
                <td key={column.title} className={clsx('h-10 py-1.5', cellClass(column))}>
                  {column.cell(row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  )
}

function Heading<Row>({
  column,
  list,
  className,
}: {
  column: Column<Row>
  list?: ListState
  className: string
}) {
  const { title, sort, numeric, untitled } = column
  const sorted = sort !== undefined && list?.query.sort === sort
  const descending = list?.query.direction === 'desc'
  const Arrow = descending ? ArrowDown : ArrowUp
  const direction = (sorted ? !descending : numeric) ? 'desc' : 'asc'
  return (
    <th
      scope="col"
      aria-sort={sorted ? (descending ? 'descending' : 'ascending') : undefined}
      className={clsx('h-9 whitespace-nowrap font-normal', className)}
    >
      {sort && list ? (
        <button
          type="button"
          className="inline-flex items-center gap-1 hover:text-ink"
          onClick={() => list.set({ sort, direction })}
        >
          {title}
          {sorted && <Arrow className="size-3" />}
        </button>
      ) : (
        <span className={clsx(untitled && 'sr-only')}>{title}</span>
      )}
    </th>
  )
}
