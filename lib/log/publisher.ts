import { LRUCache } from 'lru-cache'
import { type Sql, transaction } from '@/lib/platform/postgres'
import type { Problem } from '@/lib/platform/problem'
import type { Runtime } from '@/lib/platform/runtime'
import { APPENDED, append, type Receipt } from './append'
import { needsTime, takesNoTime } from './delayed/refusals'
import {
  type DelayedReceipt,
  type DelayedRequest,
  MAX_DELAYED_A_REQUEST,
  SCHEDULED,
  schedule,
  tooManyDelayed,
} from './delayed/schedule'
import { GroupCommit } from './group-commit'
import { type Idempotency, storeOnce } from './idempotency'
import type { NewMessage } from './message'
import { storeWithinLimit } from './rate-limit'
import { findTopic, TOPIC_CHANGED, type Topic } from './topics'

export interface PublishRequest {
  messages: NewMessage[]
  bytes: number
  idempotency?: Idempotency | undefined
}

type PublishAnswer = Receipt | DelayedReceipt

interface Intake {
  /** As the latest request saw it, since its rate limit may change. */
  topic: Topic
  commit: GroupCommit<PublishRequest, PublishAnswer>
}

/** Takes one process's publishes. Each topic commits on its own, so a slow one holds up no other. */
export class Publisher {
  private readonly topics = new LRUCache<string, Promise<Topic>>({ max: 10_000, ttl: 1_000 })
  private readonly intakes = new LRUCache<number, Intake>({ max: 10_000 })

  constructor(private readonly runtime: Runtime) {
    runtime.hints.on(TOPIC_CHANGED, 'all', () => this.topics.clear())
  }

  /** The topic as it was at most a second ago. One that is missing is looked up afresh each time. */
  topic(name: string): Promise<Topic> {
    let topic = this.topics.get(name)
    if (!topic) {
      topic = findTopic(this.runtime.sql, name)
      topic.catch(() => this.topics.delete(name))
      this.topics.set(name, topic)
    }
    return topic
  }

  /** Resolves once the messages are on disk. */
  publish(topic: Topic, request: PublishRequest): Promise<Receipt> {
    return topic.delayed
      ? Promise.reject(needsTime(topic))
      : (this.submit(topic, request) as Promise<Receipt>)
  }

  /** As `publish`, for a delay topic. */
  schedule(topic: Topic, request: PublishRequest & DelayedRequest): Promise<DelayedReceipt> {
    if (!topic.delayed) return Promise.reject(takesNoTime(topic))
    if (request.messages.length > MAX_DELAYED_A_REQUEST) return Promise.reject(tooManyDelayed())
    return this.submit(topic, request) as Promise<DelayedReceipt>
  }

  private submit(topic: Topic, request: PublishRequest): Promise<PublishAnswer> {
    const intake = this.intakes.get(topic.id) ?? this.openIntake(topic)
    intake.topic = topic
    return intake.commit.submit(request)
  }

  private openIntake(topic: Topic): Intake {
    const intake: Intake = {
      topic,
      commit: new GroupCommit((requests) => this.commit(intake.topic, requests)),
    }
    this.intakes.set(topic.id, intake)
    return intake
  }

  private async commit(topic: Topic, requests: PublishRequest[]): Promise<(PublishAnswer | Problem)[]> {
    const { sql: pool, hints } = this.runtime
    let answers: (PublishAnswer | Problem)[]
    if (requests.some(({ idempotency }) => idempotency)) {
      answers = await transaction(pool, (sql) =>
        storeOnce(sql, topic.id, requests, (fresh) => admit(sql, topic, fresh)),
      )
    } else if (topic.rateLimit === null) answers = await store(pool, topic, requests)
    else answers = await transaction(pool, (sql) => admit(sql, topic, requests))
    hints.send(topic.delayed ? SCHEDULED : APPENDED, topic.id)
    return answers
  }
}

function admit(sql: Sql, topic: Topic, requests: PublishRequest[]): Promise<(PublishAnswer | Problem)[]> {
  const { rateLimit } = topic
  if (rateLimit === null) return store(sql, topic, requests)
  return storeWithinLimit(sql, { ...topic, rateLimit }, requests, (admitted) => store(sql, topic, admitted))
}

function store(sql: Sql, topic: Topic, requests: PublishRequest[]): Promise<PublishAnswer[]> {
  if (topic.delayed) return schedule(sql, topic, requests as (PublishRequest & DelayedRequest)[])
  return append(
    sql,
    topic,
    requests.map(({ messages }) => messages),
  )
}
