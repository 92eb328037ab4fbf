/** A request before it has an address, credentials or a signature. */
export interface Draft {
  /** For `webhook-id`. */
  id: string
  /** Names and values in turn. */
  headers: string[]
  /** Encoded, without its question mark. */
  query: string
  body: Buffer
  /** What it holds that was made from a secret. */
  secret?: string
}

/** No request can be made of this message, now or later. */
export class Unsendable extends Error {
  constructor(
    readonly deadLetterCause: string,
    detail: string,
  ) {
    super(detail)
  }
}
