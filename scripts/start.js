import './build.js'
import path from 'node:path'
import { pathToFileURL } from 'node:url'
import { root } from './run.js'

// npm cannot pass a `kill -9` on, and the server would be left holding the port.
const npm = process.ppid
const watch = setInterval(() => {
  if (process.ppid === npm) return
  clearInterval(watch)
  process.kill(process.pid, 'SIGTERM')
}, 100).unref()

process.argv.splice(2, 0, 'start')
await import(pathToFileURL(path.join(root, 'dist', 'millrace.js')).href)
