import { type Program, parse } from 'acorn'

export interface SyntaxFault {
  message: string
  line: number
  /** From the start of the source, in UTF-16 units. */
  position: number
}

/** A script is the body of a function. 2024 is the last edition that QuickJS has in full. */
export const parseScript = (source: string): Program =>
  parse(source, {
    ecmaVersion: 2024,
    allowReturnOutsideFunction: true,
    allowHashBang: false,
    locations: true,
  })

/** Why a script does not compile, or undefined if it does. The console's editor runs this too. */
export function syntaxFault(source: string): SyntaxFault | undefined {
  try {
    parseScript(source)
    return undefined
  } catch (error) {
    const { message, pos = 0, loc } = error as Error & { pos?: number; loc?: { line: number } }
    return { message: message.replace(/ \(\d+:\d+\)$/, ''), line: loc?.line ?? 1, position: pos }
  }
}
