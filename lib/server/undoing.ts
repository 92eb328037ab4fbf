export type OnStop = (undo: () => unknown) => void

/** However `work` ends, whatever it started is stopped again, in reverse order. */
export async function undoing<Result>(work: (onStop: OnStop) => Promise<Result>): Promise<Result> {
  const undos: (() => unknown)[] = []
  try {
    return await work((undo) => undos.push(undo))
  } finally {
    for (const undo of undos.reverse()) await undo()
  }
}
