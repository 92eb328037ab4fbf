export interface Row {
  /** Where it begins in the file, counting from 1. */
  line: number
  cells: string[]
}

export interface Table {
  header: Row
  /** The rows below the header that are not blank, many at a time. Each call reads the file anew. */
  rows(): AsyncIterable<Row[]>
}
