import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import path from 'node:path'

const folders = []

export function scratchFolder() {
  const folder = mkdtempSync(path.join(tmpdir(), 'millrace-test-'))
  folders.push(folder)
  return folder
}

export function removeScratchFolders() {
  for (const folder of folders.splice(0)) rmSync(folder, { recursive: true, force: true, maxRetries: 5 })
}

process.on('exit', removeScratchFolders)
