/** For a run that has succeeded. */
export function RunFindings(_: { dataset: string; run: string }) {
  return null
}
