/** Between an ISO time and the value of a datetime-local input, which is in the browser's zone. */
export const fromLocalTime = (local: string) => (local ? new Date(local).toISOString() : undefined)

export function toLocalTime(iso: string | undefined): string {
  const time = new Date(iso ?? Number.NaN)
  if (Number.isNaN(time.getTime())) return ''
  return new Date(time.getTime() - time.getTimezoneOffset() * 60_000).toISOString().slice(0, 19)
}
