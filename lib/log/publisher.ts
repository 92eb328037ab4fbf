import { LRUCache } from 'lru-cache'
import { type Sql, transaction } from '@/lib/platform/postgres'
import type { Problem } from '@/lib/platform/problem'
import type { Runtime } from '@/lib/platform/runtime'
import { APPENDED, append, type Receipt } from './append'
import { GroupCommit } from './group-commit'
import { type Idempotency, storeOnce } from './idempotency'
import type { NewMessage, TopicRef } from './message'
import { findTopic } from './topics'

export interface PublishRequest {
  messages: NewMessage[]
  bytes: number
  idempotency?: Idempotency | undefined
}

/** Takes one process's publishes. Each topic commits on its own, so a slow one holds up no other. */
export class Publisher {
  private readonly topics = new LRUCache<string, Promise<TopicRef>>({ max: 10_000, ttl: 1_000 })
  private readonly commits = new LRUCache<number, GroupCommit<PublishRequest, Receipt>>({ max: 10_000 })

  constructor(private readonly runtime: Runtime) {}

  /** The topic as it was at most a second ago. One that is missing is looked up afresh each time. */
  topic(name: string): Promise<TopicRef> {
    let topic = this.topics.get(name)
    if (!topic) {
      topic = findTopic(this.runtime.sql, name)
      topic.catch(() => this.topics.delete(name))
      this.topics.set(name, topic)
    }
    return topic
  }

  /** Resolves once the messages are on disk. */
  publish(topic: TopicRef, request: PublishRequest): Promise<Receipt> {
    let commit = this.commits.get(topic.id)
    if (!commit) {
      commit = new GroupCommit((requests) => this.commit(topic, requests))
      this.commits.set(topic.id, commit)
    }
    return commit.submit(request)
  }

  private async commit(topic: TopicRef, requests: PublishRequest[]): Promise<(Receipt | Problem)[]> {
    const { sql: pool, hints } = this.runtime
    const store = (sql: Sql, fresh: PublishRequest[]) =>
      append(
        sql,
        topic,
        fresh.map(({ messages }) => messages),
      )
    const answers = requests.some(({ idempotency }) => idempotency)
      ? await transaction(pool, (sql) => storeOnce(sql, topic.id, requests, (fresh) => store(sql, fresh)))
      : await store(pool, requests)
    hints.send(APPENDED, topic.id)
    return answers
  }
}
