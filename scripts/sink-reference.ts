// Usage: node scripts/run-typescript.js scripts/sink-reference.ts
import { writeFileSync } from 'node:fs'
import { sinkReference } from '@/lib/sinks/reference'

writeFileSync('docs/sink-reference.md', sinkReference())
