import type { Verdict } from '@/lib/pipeline/rules/compile'

/** Why a river did not take a message. Only `toExtendedReport` shows the message itself. */
export class MessageProblems {
  readonly errors: readonly string[]
  /** What stopped the rules, if anything did. */
  readonly severe: string | undefined
  readonly #body: string

  constructor({ outcome, problems }: Verdict, body: string) {
    this.errors = outcome === 'filtered' ? problems.slice(0, -1) : problems
    this.severe = outcome === 'filtered' ? problems.at(-1) : undefined
    this.#body = body
  }

  toString(): string {
    const severe = this.severe === undefined ? [] : [`S: ${this.severe}`]
    return [...severe, ...this.errors.map((error) => `E: ${error}`)].join('\n')
  }

  /** For the secure log. */
  toExtendedReport(): string {
    return `${this}\n${this.#body}`
  }
}
