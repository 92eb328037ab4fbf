import { defineConfig } from 'prisma/config'

// `prisma generate` never runs the schema engine, but would download it unless given some program.
// This makes `prisma migrate` do nothing: use `npm run migration`.
process.env.PRISMA_SCHEMA_ENGINE_BINARY ??= process.execPath

export default defineConfig({ schema: 'prisma/schema' })
