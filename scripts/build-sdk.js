import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import path from 'node:path'
import { root, run } from './run.js'

const lib = path.join(root, 'lib')
const output = path.join(root, 'dist', 'sdk')
const types = path.join(output, 'types')

/** Builds lib/sdk/index.ts as `millrace/sdk`, and each lib/sdk/NAME/index.ts as `millrace/sdk/NAME`. */
export async function buildSdk() {
  const { build } = await import('esbuild')
  rmSync(output, { recursive: true, force: true })
  const entryPoints = ['', ...readdirSync(path.join(lib, 'sdk'))]
    .map((folder) => path.join(lib, 'sdk', folder, 'index.ts'))
    .filter((file) => existsSync(file))
  await build({
    absWorkingDir: root,
    entryPoints,
    outbase: 'lib/sdk',
    outdir: output,
    bundle: true,
    // The entry points must share their classes, or `instanceof` would fail between them.
    splitting: true,
    packages: 'external',
    platform: 'node',
    format: 'esm',
    target: 'node20',
    sourcemap: true,
  })
  declareTypes(entryPoints)
}

/** @param {string[]} files */
function declareTypes(files) {
  const config = path.join(output, 'tsconfig.json')
  const compilerOptions = {
    noEmit: false,
    noCheck: true,
    incremental: false,
    declaration: true,
    emitDeclarationOnly: true,
    rootDir: lib,
    outDir: types,
  }
  writeFileSync(
    config,
    JSON.stringify({ extends: '../../tsconfig.json', compilerOptions, files, include: [] }),
  )
  run('tsc', ['--project', config], { quiet: true })
  rmSync(config)
  for (const name of readdirSync(types, { recursive: true, encoding: 'utf8' })) {
    if (name.endsWith('.d.ts')) resolveImports(path.join(types, name))
  }
}

/**
 * Other projects know neither `@/` nor imports without an extension.
 * @param {string} file
 */
function resolveImports(file) {
  const folder = path.dirname(file)
  const text = readFileSync(file, 'utf8').replace(
    /(?<=(?:from |import\()['"])(@\/lib\/|\.)[^'"]*/g,
    (given) => {
      const target = given.startsWith('@')
        ? path.join(types, given.slice('@/lib/'.length))
        : path.join(folder, given)
      const module = existsSync(`${target}.d.ts`) ? target : path.join(target, 'index')
      return `./${path.relative(folder, module).replaceAll(path.sep, '/')}.js`
    },
  )
  writeFileSync(file, text)
}
