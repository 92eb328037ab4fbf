/** A place in a topic: the topic's id, then for each queue the offset of the first message after it. */
export interface Cursor {
  topicId: number
  offsets: number[]
}

export const writeCursor = ({ topicId, offsets }: Cursor) => [topicId.toString(36), ...offsets].join('.')

export function readCursor(text: string): Cursor | undefined {
  if (!/^[0-9a-z]{1,6}(\.\d{1,15})+$/.test(text)) return undefined
  const [topic = '', ...offsets] = text.split('.')
  return { topicId: Number.parseInt(topic, 36), offsets: offsets.map(Number) }
}
