// Requests made from the OpenAPI document: most are valid but odd, and the rest have one thing wrong.

/** No text here can be read as a URL or a host, since a cursor or a script's result may be followed. */
const ODD_TEXT = [
  ...['', ' ', '\n', '\0', '\ud800', 'a\udc00', '😀', '\u202eabc', 'İß', '\ufeff', '\uffff', 'e\u0301'],
  ...["'", '"', '%', '_\\', '(', '[', '*', '{', '{a}', '{{a}}', '$1', '$', '$..*', '$[?@.a==1]', '$.a['],
  ...['__proto__', 'constructor', 'toString', 'null', 'NaN', '-1', '1e999', '1.5', '2147483648'],
  ...['9223372036854775808', '9'.repeat(400), 'x'.repeat(129), '語'.repeat(199), '語'.repeat(999)],
]
const TIMES = [
  ...['2020-01-01T00:00:00Z', '2030-06-30T23:59:59.999999999+14:00', '0000-01-01T00:00:00Z'],
  ...['0001-01-01T00:00:00+23:59', '9999-12-31T23:59:59-23:59', '1969-12-31T23:59:59Z'],
]
const FORMATS = { 'date-time': TIMES, date: TIMES.map((time) => time.slice(0, 10)) }

/** JSON that JSON.stringify cannot write. A value `{raw: index}` stands for it. */
const RAW = [
  ...['1e999', '-1e999', '-0', '1e-400', '9007199254740993', '2147483648', '{"__proto__":{"a":1}}'],
  ...[90, 1_500, 100_000].flatMap((depth) => [
    `${'['.repeat(depth)}${']'.repeat(depth)}`,
    `${'{"a":'.repeat(depth)}1${'}'.repeat(depth)}`,
  ]),
]
const WRONG = [null, true, -1, 0.5, [], {}, [null], [[]], { a: null }, ...RAW.map((_, raw) => ({ raw }))]
const asJson = (value) => JSON.stringify(value).replace(/\{"raw":(\d+)\}/g, (_, index) => RAW[index])

const ADDRESS_NAME = /(^|[a-z])(ur[li]s?|hosts?|port|brokers|issuer)$/i
const isAddress = (name, schema) =>
  schema.destination || schema.items?.destination || (ADDRESS_NAME.test(name) && !schema.enum)

export class RandomRequests {
  /**
   * `standIns(name, siblings)` gives the value of a field that says where Millrace connects to. Such a
   * field is never left out, as it might have a default, and never spoiled. `known(name)` lists values
   * that make sense for a field or parameter.
   */
  constructor(seed, { standIns, known }) {
    Object.assign(this, { state: seed, standIns, known })
  }

  /** From 0 up to 1. */
  next() {
    this.state = (Math.imul(this.state, 1_664_525) + 1_013_904_223) >>> 0
    return this.state / 2 ** 32
  }

  chance = (share) => this.next() < share
  pick = (choices) => choices[Math.floor(this.next() * choices.length)]

  /** Adds to `spoilers` a function for each place that may be given a wrong value. */
  value(schema, name, spoilers = []) {
    const variants = schema.oneOf ?? schema.anyOf
    if (variants) return this.value(this.pick(variants), name, spoilers)
    if ('const' in schema) return schema.const
    if (schema.enum) return this.pick(schema.enum)
    const known = this.known(name).filter((one) => (typeof one === 'string') === (schema.type === 'string'))
    if (known.length > 0 && schema.type !== 'array' && this.chance(0.75)) return this.pick(known)
    const { minimum = schema.exclusiveMinimum ?? -1, maximum = Number.MAX_SAFE_INTEGER } = schema
    switch (schema.type) {
      case 'object':
        return this.object(schema, spoilers)
      case 'array':
        return Array.from({ length: (schema.minItems ?? 0) + this.pick([0, 1, 1, 2]) }, () =>
          this.value(schema.items ?? {}, name, spoilers),
        )
      case 'string':
        return this.pick(FORMATS[schema.format] ?? (this.chance(0.6) ? ['a', 'n', '1'] : ODD_TEXT))
      case 'integer':
        return this.pick([minimum, maximum, Math.min(maximum, Math.max(minimum, 2))])
      case 'number':
        return this.pick([minimum + 1e-9, maximum, minimum + 1.5])
      case 'boolean':
        return this.chance(0.5)
      case 'null':
        return null
      default:
        return this.pick(this.chance(0.5) ? WRONG : ODD_TEXT)
    }
  }

  object({ properties = {}, required = [], additionalProperties }, spoilers) {
    const made = {}
    // Were every optional field given, nearly every request would be refused for one of them.
    const share = Math.min(0.5, 2 / Object.keys(properties).length)
    for (const [name, schema] of Object.entries(properties)) {
      if (/demo/i.test(name)) continue
      if (isAddress(name, schema)) {
        const address = this.standIns(name, made)
        made[name] = schema.type === 'array' ? [address] : address
      } else if (name === 'waitMs') made[name] = this.pick([0, 0, 0, 1, -1])
      else if (required.includes(name) || this.chance(share)) {
        made[name] = this.value(schema, name, spoilers)
        // The type says which kind of stand-in the address beside it is of.
        if (name !== 'type') spoilers.push((wrong) => Object.assign(made, { [name]: wrong }))
      }
    }
    if (additionalProperties || this.chance(0.02))
      made[this.pick(['a', '$.a', this.pick(ODD_TEXT)])] = this.value(additionalProperties || {}, '')
    return made
  }

  json(schema) {
    const spoilers = []
    const value = this.value(schema, '', spoilers)
    if (this.chance(0.25)) this.pick(spoilers)?.(this.pick([undefined, this.pick(ODD_TEXT), ...WRONG]))
    const text = asJson(value)
    if (this.chance(0.92)) return text
    return this.pick([text.slice(0, -1), Buffer.from(`\xff${text}`, 'latin1'), asJson(this.pick(WRONG)), ''])
  }

  body(content) {
    const [type, { schema }] = this.pick(Object.entries(content))
    if (type !== 'multipart/form-data') return { body: this.json(schema), type }
    if (this.chance(0.1))
      return { body: '--x\r\nbroken', type: this.pick([type, `${type}; boundary=x`, 'text/plain']) }
    const form = new FormData()
    const { file: _, ...fields } = this.object(schema, [])
    for (const [name, value] of Object.entries(fields)) form.append(name, String(value))
    const bytes = this.pick([...this.known('file'), 'PK\x03\x04', this.pick(ODD_TEXT)])
    form.append('file', new Blob([bytes]), this.value({ type: 'string' }, 'fileName'))
    return { body: form }
  }

  /** The arguments of `Millrace.request`. */
  request(method, path, { parameters, requestBody }) {
    const encoded = (value) => (this.chance(0.02) ? '%ff%' : encodeURIComponent(String(value).toWellFormed()))
    const address = path.replace(/([\w-]+)\/\{\w+\}/g, (_, collection) => {
      const known = this.known(`/${collection}`)
      return `${collection}/${encoded(this.pick(this.chance(0.85) ? known : ODD_TEXT.slice(1)))}`
    })
    const query = []
    const headers = {}
    const share = Math.min(0.5, 2 / parameters.length)
    for (const { name, in: place, required, schema } of parameters) {
      if (place === 'path' || !(required || this.chance(share))) continue
      const value = name === 'waitMs' ? 1 : this.chance(0.15) ? this.pick(ODD_TEXT) : this.value(schema, name)
      if (place === 'query') query.push(`${name}=${encoded(value)}`)
      else headers[name] = Buffer.from(String(value).replace(/[\0\n]/g, '')).toString('latin1')
    }
    const { body, type } = requestBody ? this.body(requestBody.content) : {}
    if (type) headers['content-type'] = type
    return [`${method} ${address}?${query.join('&')}`, body, headers]
  }
}
