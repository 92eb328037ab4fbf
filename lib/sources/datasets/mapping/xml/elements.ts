import { SaxesParser } from 'saxes'
import { messageOf, Problem } from '@/lib/platform/problem'
import type { ColumnRef } from '@/lib/sources/datasets/mapping/schema'

const MAX_DEPTH = 16

export interface Element {
  name: string
  attributes: Record<string, string | undefined>
  children: Element[]
  text: string
  line: number
}

export const faultAt = ({ line }: { line: number }, reason: string) =>
  new Problem(400, `Line ${line} of the mapping: ${reason}`)

export function parseXml(text: string): Element {
  const parser = new SaxesParser()
  const document: Element = { name: '', attributes: {}, children: [], text: '', line: 1 }
  const open = [document]
  parser.on('doctype', () => {
    throw faultAt(parser, 'a DOCTYPE can define entities, which are not read. Remove it.')
  })
  parser.on('opentag', ({ name, attributes }) => {
    if (open.length > MAX_DEPTH) throw faultAt(parser, `it is nested more than ${MAX_DEPTH} levels deep.`)
    const element = { name: name.replace(/^.*:/, ''), attributes, children: [], text: '', line: parser.line }
    open.at(-1)?.children.push(element)
    open.push(element)
  })
  parser.on('text', (piece) => {
    ;(open.at(-1) as Element).text += piece
  })
  parser.on('closetag', () => open.pop())
  try {
    parser.write(text).close()
  } catch (error) {
    throw error instanceof Problem
      ? error
      : new Problem(400, `The mapping is not well-formed XML: ${messageOf(error)}`)
  }
  return document.children[0] as Element
}

export const childrenNamed = ({ children }: Element, name: string) =>
  children.filter((child) => child.name === name)

/** The original counts from 0. */
export function positionOf(element: Element, text: string | undefined): number | undefined {
  if (text === undefined) return undefined
  if (/^\d+$/.test(text.trim())) return Number(text) + 1
  throw faultAt(element, `"${text.trim()}" is not a whole number.`)
}

/** The columns that an element hands to its class, by argument name. */
export type Arguments = Record<string, ColumnRef | undefined>

export function argumentsOf(element: Element): Arguments {
  const given = new Map<string, { names: string[]; number?: number }>()
  for (const column of childrenNamed(element, 'sourceFileColumn')) {
    const { originalName, argumentName = originalName ?? '', number } = column.attributes
    const { names = [], number: before } = given.get(argumentName) ?? {}
    if (originalName) names.push(originalName)
    given.set(argumentName, { names, number: positionOf(column, number) ?? before })
  }
  return Object.fromEntries(
    [...given].map(([argument, { names, number }]) => {
      const name = names.length > 1 ? names : names[0]
      return [argument, number === undefined ? name : { ...(name && { name }), number }]
    }),
  )
}
