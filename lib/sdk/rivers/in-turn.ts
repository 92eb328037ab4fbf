export type Eventually = Promise<unknown> | undefined

/** Calls `act` for one item after another. It stays synchronous until `act` returns a promise. */
export function inTurn<Item>(items: readonly Item[], act: (item: Item) => unknown): Eventually {
  for (const [index, item] of items.entries()) {
    const result = act(item) as PromiseLike<unknown> | null | undefined
    if (typeof result?.then === 'function')
      return Promise.resolve(result).then(() => inTurn(items.slice(index + 1), act))
  }
  return undefined
}
