import { hostname } from 'node:os'
import { type Connection, segment } from './client'

export interface SubscriberOptions extends Connection {
  group: string
  topic: string
  /** Shown in the console. The host's name and the process id unless given. */
  name?: string | undefined
}

export const subscriptionPath = ({ group, topic }: SubscriberOptions) =>
  `/groups/${segment('group', group)}/subscriptions/${segment('topic', topic)}`

export const consumerName = ({ name }: SubscriberOptions) => name ?? `${hostname()}-${process.pid}`
