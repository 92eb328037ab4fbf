const DAY_MS = 86_400_000

/** A spreadsheet's count of days, as an ISO date and time without a zone. */
export function serialToIso(serial: number, from1904 = false): string | undefined {
  // The 1900 system counts a 29 February 1900, which never was.
  const days = from1904 ? serial + 1462 : serial < 60 ? serial + 1 : serial
  if (!(days >= 0 && days < 2_958_466)) return undefined
  return new Date(Date.UTC(1899, 11, 30) + Math.round((days * DAY_MS) / 1000) * 1000)
    .toISOString()
    .slice(0, 19)
}
