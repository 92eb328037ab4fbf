/** Lets one loop sleep until it is rung or its time is up. A ring that comes early is kept. */
export class Bell {
  private rung = false
  private wake: (() => void) | undefined

  readonly ring = (): void => {
    this.rung = true
    this.wake?.()
  }

  /** Resolves to whether the bell was rung. */
  async wait(ms: number): Promise<boolean> {
    if (!this.rung) {
      let timer: NodeJS.Timeout | undefined
      await new Promise<void>((resolve) => {
        this.wake = resolve
        timer = setTimeout(resolve, ms)
      })
      clearTimeout(timer)
      this.wake = undefined
    }
    const { rung } = this
    this.rung = false
    return rung
  }
}
