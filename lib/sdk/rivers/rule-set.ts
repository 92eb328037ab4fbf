import type { Parser } from '@/lib/pipeline/rules/parsers'
import { rulesSchema } from '@/lib/pipeline/rules/schema'
import { type FieldRuleName, type Operands, partsOf, RULES, type Rule } from '@/lib/pipeline/rules/table'

type ArgumentsOf<Kind extends keyof Operands> = Kind extends 'paths'
  ? [path: string, ...more: string[]]
  : Kind extends 'rules'
    ? [path: string, eachElement?: DeclareRules]
    : [path: string, operand: Operands[Kind]]

/** A method for each rule in the table. They chain. */
export type RuleSet = {
  [Name in FieldRuleName]: (...args: ArgumentsOf<(typeof RULES)[Name]['test']['takes']>) => RuleSet
} & { interestedIn(path: string, parser: Exclude<Parser, string>): RuleSet }

export type DeclareRules = (rules: RuleSet) => unknown

function ruleFrom(rule: FieldRuleName, args: unknown[]): Rule {
  const [path, operand] = args
  const isFunction = typeof operand === 'function'
  if (isFunction && rule === 'interestedIn') return ruleFrom('interestedInParsed', args)
  if (isFunction && rule === 'requireArray')
    return { rule, args: [...ruleFrom(rule, [path]).args, collect(operand as DeclareRules)] }
  // The schema knows parsers only by name.
  const checked = isFunction && RULES[rule].test.takes === 'parser' ? [path, 'instant'] : args
  const [issue] = rulesSchema.safeParse([{ rule, args: checked }]).error?.issues ?? []
  if (issue) throw new TypeError(`${rule}: ${issue.message}`)
  return { rule, args }
}

/** Runs `declare` once, and gives the rules that it named. */
export function collect(declare: DeclareRules): Rule[] {
  const rules: Rule[] = []
  const method =
    (name: FieldRuleName) =>
    (...args: unknown[]) => {
      rules.push(ruleFrom(name, args))
      return set
    }
  const set: unknown = Object.fromEntries(
    Object.keys(RULES).map((name) => [name, method(name as FieldRuleName)]),
  )
  declare(set as RuleSet)
  return rules
}

export const declaredBy = (rules: Rule[]) =>
  rules.flatMap((entry) =>
    entry.rule !== 'precondition' && RULES[entry.rule].declares ? partsOf(entry).paths : [],
  )
