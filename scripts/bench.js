import './build.js'
import path from 'node:path'
import { installIfNeeded } from './install.js'
import { root, run } from './run.js'

installIfNeeded(path.join(root, 'bench'))
// The peers get their servers from the code that starts Millrace's own.
const { build } = await import('esbuild')
await build({
  absWorkingDir: root,
  entryPoints: ['bench/support/product.ts'],
  outfile: 'dist/bench-support.js',
  bundle: true,
  packages: 'external',
  platform: 'node',
  format: 'esm',
})
run(process.execPath, ['bench/run.js', ...process.argv.slice(2)])
