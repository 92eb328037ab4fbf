const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|[-\d][-+.\deE]*/g

/** Whether text is an integer that a JavaScript number would not hold for certain. */
export const isBigInteger = (text: string) =>
  /^-?[1-9]\d{15,}$/.test(text) && !Number.isSafeInteger(Number(text))

/** Turns each into a string that begins with `mark`, so that JSON.parse leaves its digits alone. */
export function markBigIntegers(json: string, mark: string): string {
  if (!/\d{16}/.test(json)) return json
  return json.replace(STRING_OR_NUMBER, (token) => (isBigInteger(token) ? `"${mark}${token}"` : token))
}

export const unmarkNumbers = (json: string, mark: string) =>
  json.includes(mark) ? json.replace(new RegExp(`"${mark}([-\\de]+)"`, 'g'), '$1') : json
