// Usage: node papa-split.js FILE. Only splits the file, and prints how many rows it has.
import { createReadStream } from 'node:fs'
import Papa from 'papaparse'

let lines = 0
Papa.parse(createReadStream(process.argv[2], 'utf8'), {
  delimiter: '\t',
  chunk: ({ data }) => {
    lines += data.length
  },
  complete: () => console.log(JSON.stringify({ rows: { read: lines - 1 } })),
})
