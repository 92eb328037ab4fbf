import type { TopicRef } from '@/lib/log/message'
import { Problem } from '@/lib/platform/problem'

const NEVER_SHARED = 'delayed and immediate messages never share a topic'

/** For whatever appends at once, such as a source. */
export function refuseDelayTopic({ name, delayed }: TopicRef): void {
  if (delayed)
    throw new Problem(
      409,
      `"${name}" is a delay topic, and ${NEVER_SHARED}. Use a topic that is not delayed.`,
    )
}

export const needsTime = ({ name }: TopicRef) =>
  new Problem(
    400,
    `"${name}" is a delay topic, and ${NEVER_SHARED}. Give the time in Millrace-Deliver-At, or publish to a topic that is not delayed.`,
  )

export const takesNoTime = ({ name }: TopicRef) =>
  new Problem(
    400,
    `"${name}" is not a delay topic, and ${NEVER_SHARED}. Leave out Millrace-Deliver-At and Millrace-Repeat, or publish to a topic created with {"delayed": true}.`,
  )
