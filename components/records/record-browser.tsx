export function RecordBrowser(_: { dataset: string }) {
  return null
}
