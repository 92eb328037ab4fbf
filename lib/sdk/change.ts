/** Lets any number of loops wait for the next change of something. */
export class Change {
  private waiting: (() => void)[] = []

  next(): Promise<void> {
    return new Promise((resolve) => this.waiting.push(resolve))
  }

  announce(): void {
    if (this.waiting.length > 0) for (const wake of this.waiting.splice(0)) wake()
  }
}
