// The words by which rows and columns give themselves away, in the languages that public data mostly comes in.

const TOTAL = [
  '(?:grand |sub-?|sous-)?tota(?:l|ls|le|li|les|ux|al|lt)|subtotaal|sum|summe|summa|suma|somme|somma|soma',
  '(?:gesamt|zwischen|end)summe|(?:ins)?gesamt|gesamtergebnis|zusammen|celkem|celkom|celkov[ýy] sou[čc]et',
  '(?:mezi)?sou[čc]et|s[úu][čc]et|spolu|[úu]hrn(?:em)?|razem|og[óo][łl]em|[łl][ąa]cznie|[öo]sszesen',
  'mindösszesen|ukupno|skupaj|yhteensä|i alt|kokku|iš viso|kopā|toplam|итого|всего|усього|разом|общо|σύνολο',
  '合計|合计|总计|小計|小计|합계',
].join('|')
const MENTIONS_TOTAL = new RegExp(TOTAL.replace(/\(\?:[^)]*\)\?/g, ''), 'i')
const HAS_TOTAL = new RegExp(`(?<!\\p{L})(?:${TOTAL})(?!\\p{L})`, 'iu')
const QUALIFIER = 'for|of|all|za|de|du|des|für|general|général|generale|amount|costs?|eur|usd|czk|kč'
const NAMES_TOTAL = new RegExp(
  `(?<!\\p{L})(?:${TOTAL})[\\s*)=.-]*$|^\\P{L}*(?:${TOTAL})(?:\\s*[:(\\d]| (?:${QUALIFIER})(?!\\p{L})|.*:$)`,
  'iu',
)

/** 2 for what can only be a total's label, 1 for a text with such a word in it, like Total Energies. */
export function totalLabel(text: string): 0 | 1 | 2 {
  if (text.length > 100) return 0
  // Old reports space their letters: C E L K E M.
  const joined = text[1] === ' ' && /^(\S )+\S:?$/.test(text) ? text.replaceAll(' ', '') : text
  if (!MENTIONS_TOTAL.test(joined) || !HAS_TOTAL.test(joined) || /lump.sum/i.test(joined)) return 0
  return NAMES_TOTAL.test(joined) ? 2 : 1
}

/** A cell that holds a total's word and no other. */
export const BARE_TOTAL = new RegExp(`^(?:${TOTAL}):?$`, 'iu')

/** The labels of rows that go on from a total. */
export const STATISTIC =
  /^(?:average|avg|mean|median|count|min(?:imum)?|max(?:imum)?|průměr|počet|durchschnitt|moyenne|promedio)[.:]?$/i

export const NOTE_OPENING =
  /^(?:[*†#`¹²³]|\(?\d\)|\(\*|(?:notes?|sources?|legenda?|key|pozn|poznámk[ay]|zdroj|vysvětlivky|quelle|anmerkung(?:en)?|hinweis|fuente|fonte|notas?|bron|źródło|uwag[ai]) ?(?:[.:]|$))/i

/** What people and programs write where there is no value. */
export const PLACEHOLDER =
  /^(?:[-–—.:?x×*]{1,3}|n\/?a|n\.[ad]\.|nan|null|none|-?inf(?:inity)?|#[A-Z/0!?_]+)$/i

export const DATE_HEADING = /(?<!to )(?<![a-z])(?:date|dne|fecha)|date$(?<!to date)|datum|splatnost|^data /i
