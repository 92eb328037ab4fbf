// Usage: node scripts/run-typescript.js FILE [ARGUMENTS]. Node 20 cannot run TypeScript by itself.
import path from 'node:path'
import { pathToFileURL } from 'node:url'
import { build } from 'esbuild'
import { root } from './run.js'

const [entry = ''] = process.argv.splice(2, 1)
const outfile = path.join(root, 'dist', `${path.parse(entry).name}.tool.js`)
await build({
  entryPoints: [entry],
  outfile,
  bundle: true,
  packages: 'external',
  platform: 'node',
  format: 'esm',
})
await import(pathToFileURL(outfile).href)
