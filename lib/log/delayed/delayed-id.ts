const prefixOf = (topicId: number) => `d_${topicId.toString(36)}_`

export const delayedId = (topicId: number, row: number): string => `${prefixOf(topicId)}${row}`

/** The row that an id names, if it is an id of this topic. */
export function rowOf(topicId: number, id: string): number | undefined {
  const row = id.slice(prefixOf(topicId).length)
  return id.startsWith(prefixOf(topicId)) && /^\d{1,15}$/.test(row) ? Number(row) : undefined
}
