import './build.js'
import { run } from './run.js'

run('biome', ['ci', '--error-on-warnings', '--colors=off'])
run('tsc', [])
run('vitest', ['run'])
run('playwright', ['test'])
