/** Who is asking. */
export interface Actor {
  type: 'user' | 'key'
  /** A user's email address, or a key's name. */
  name: string
}
