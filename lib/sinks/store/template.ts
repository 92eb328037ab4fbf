import { z } from 'zod'

const PLACEHOLDER = /\$\{([^}]*)\}/

/** Fixed text at the even places, and the names of placeholders at the odd ones. */
const partsOf = (template: string) => template.split(PLACEHOLDER)

export const placeholder = (name: string) => `\${${name}}`

/** Text with placeholders. `faultOf` says why a name is not allowed. */
export const templateText = (faultOf: (name: string) => string | undefined) =>
  z
    .string()
    .trim()
    .min(1, 'Required')
    .max(500)
    .superRefine((template, context) => {
      for (const [at, part] of partsOf(template).entries()) {
        const fault =
          at % 2 === 1 ? faultOf(part) : part.includes('${') && 'A placeholder lacks its closing }'
        if (fault) context.addIssue(fault)
      }
    })

export const unknownPlaceholder = (name: string, known: string[]) =>
  `${placeholder(name)} is unknown. Use ${known.map(placeholder).join(', ')}`

/** It fills in one pass, so a value that looks like a placeholder stays as it is. */
export function compileTemplate<Source>(
  template: string,
  reader: (name: string) => (from: Source) => string,
) {
  const parts = partsOf(template).map((part, at) => (at % 2 === 1 ? reader(part) : () => part))
  return (source: Source) => parts.reduce((text, part) => text + part(source), '')
}
