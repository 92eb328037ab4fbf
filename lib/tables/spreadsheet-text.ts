// Spreadsheets also take the full-width forms, and may strip quotes and spaces first.
const FORMULA = /^[\s"]*[=+\-@＝＋－＠]/

/** A cell that a spreadsheet will show and not run. */
export const defused = (cell: string) => (FORMULA.test(cell) ? `'${cell}` : cell)

/** For a CSV file, which a spreadsheet in much of Europe splits at semicolons, whatever its quotes. */
export const defusedForCsv = (cell: string) => cell.replace(/[^;\r\n]+/g, defused)

export const undefused = (cell: string) =>
  cell[0] === "'" && FORMULA.test(cell.slice(1)) ? cell.slice(1) : cell
