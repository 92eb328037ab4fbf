import path from 'node:path'
import { type Logger, pino } from 'pino'
import { createStream, type RotatingFileStream } from 'rotating-file-stream'

/** Two JSON logs: one on standard output, and one for message contents in a file that only its owner reads. */
export class Logs {
  readonly open: Logger = pino()
  readonly secure: Logger
  private file: RotatingFileStream | undefined

  constructor(private readonly secureFile: string) {
    this.secure = pino({ name: 'tjenestekall' }, { write: (line) => this.openFile().write(line) })
  }

  /** Resolves when the secure log is written. */
  async close(): Promise<void> {
    const { file } = this
    this.file = undefined
    if (file) await new Promise((resolve) => file.end(resolve))
  }

  private openFile(): RotatingFileStream {
    const { dir, base } = path.parse(path.resolve(this.secureFile))
    this.file ??= createStream(base, { path: dir, mode: 0o600, size: '50M', rotate: 3 }).on(
      'error',
      (error) => {
        this.file = undefined
        this.open.error(
          `The secure log cannot be written. Set SECURE_LOG_FILE to a file that can. ${error.message}`,
        )
      },
    )
    return this.file
  }
}
