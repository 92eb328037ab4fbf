import { readdirSync, readFileSync } from 'node:fs'
import path from 'node:path'
import { PrismaPg } from '@prisma/adapter-pg'
import { bindMigrationAwareSqlAdapterFactory, ColumnTypeEnum } from '@prisma/driver-adapter-utils'
import * as engine from '@prisma/schema-engine-wasm/schema_engine_bg'
import pg from 'pg'

const { CHAR, TEXT } = pg.types.builtins
let loading: Promise<void> | undefined

/**
 * The SQL that would bring a database to the Prisma schema, or undefined if the two agree. It uses
 * the WebAssembly schema engine, because `prisma migrate` has to download a native one. Functions,
 * CHECKs and partial indexes are outside what it compares.
 */
export async function schemaDiff(databaseUrl: string, packageRoot: string): Promise<string | undefined> {
  loading ??= loadEngine(packageRoot)
  await loading
  const folder = path.join(packageRoot, 'prisma', 'schema')
  const files = readdirSync(folder).map((name) => ({
    path: name,
    content: readFileSync(path.join(folder, name), 'utf8'),
  }))
  // The engine reads the catalogue's "char" columns, which the adapter knows only as text.
  const pool = new pg.Pool({ connectionString: databaseUrl })
  const query = pool.query.bind(pool) as (...args: unknown[]) => Promise<pg.QueryResult>
  Object.assign(pool, {
    query: async (...args: unknown[]) => {
      const result = await query(...args)
      for (const field of result.fields ?? []) if (field.dataTypeID === CHAR) field.dataTypeID = TEXT
      return result
    },
  })
  try {
    const datamodels = files.map(({ path, content }): [string, string] => [path, content])
    const adapter = bindMigrationAwareSqlAdapterFactory(await adapterFor(pool))
    const schemaEngine = await engine.SchemaEngine.new({ datamodels }, () => {}, adapter)
    const { exitCode, stdout } = await schemaEngine.diff({
      from: { tag: 'schemaDatasource', files, configDir: '.' },
      to: { tag: 'schemaDatamodel', files },
      script: true,
      exitCode: true,
      filters: { externalTables: [], externalEnums: [] },
    })
    return exitCode === 0 ? undefined : (stdout ?? '')
  } finally {
    await pool.end()
  }
}

async function adapterFor(pool: pg.Pool): Promise<PrismaPg> {
  const factory = new PrismaPg(pool)
  const adapter = await factory.connect()
  const queryRaw = adapter.queryRaw.bind(adapter)
  adapter.queryRaw = async (query) => {
    const result = await queryRaw(query)
    // The engine panics on a CHECK constraint unless this one column is a character.
    const column = result.columnNames.indexOf('constraint_type')
    if (column >= 0) result.columnTypes[column] = ColumnTypeEnum.Character
    return result
  }
  factory.connect = async () => adapter
  return factory
}

async function loadEngine(packageRoot: string): Promise<void> {
  const wasm = readFileSync(
    path.join(packageRoot, 'node_modules/@prisma/schema-engine-wasm/schema_engine_bg.wasm'),
  )
  const { instance } = await WebAssembly.instantiate(wasm, { './schema_engine_bg.js': engine })
  engine.__wbg_set_wasm(instance.exports)
  Object.assign(globalThis, { PRISMA_WASM_PANIC_REGISTRY: { set_message: console.error } })
  ;(instance.exports.__wbindgen_start as () => void)()
}
