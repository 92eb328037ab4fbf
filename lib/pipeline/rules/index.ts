export { compileRules, type Verdict } from './compile'
export { rulesSchema } from './schema'
export type { Rule } from './table'
