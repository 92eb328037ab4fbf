export { compileTransit, type Reshaped } from './compile'
export { type Transit, transitSchema } from './schema'
