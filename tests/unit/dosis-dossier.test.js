import { expect, test } from 'vitest'
import { dossierOf } from '@/lib/sinks/dosis/dossier'

const map = (json) => dossierOf(Buffer.from(json), 'urn:bron')

test('every field of an item finds its place', () => {
  const item = `{"index":9007199254740993,"dossiernummer":"K-7","dossiernaam":"Dakpremie",
    "doorverwijzingUrl":"https://example.org/K-7","wijzigingsdatum":"2031-05-06T07:08:09.5","product":9007199254740993,
    "status":{"vlaamseFase":"Behandeling","vlaamseCode":"Ontvankelijk","detail":"Volledig","actie":"Teken"},
    "dossier beheerder":{"naam":"Loket","dienst":"Wonen","telefoon":"1700","email":"a@example.org","website":null,
      "adres":{"straat":"Kade","huisnummer":3,"postcode":"9000","gemeente":"Gent"}},
    "agenten":[{"rijksregisternummer":"00000000097"},
      {"kboNummer":"0000000097","toegangsrechten":[{"recht":"Lezer","context":"Premies"},{"recht":"Beheerder"}]}]}`
  expect(map(item)).toEqual({
    Identificatie: { Bron: 'urn:bron', DossierNummer: 'K-7' },
    Naam: 'Dakpremie',
    WijzigingsDatum: '2031-05-06T07:08:09.5',
    Doorverwijzing: 'https://example.org/K-7',
    TypeDossierCode: 'DossierStatus',
    Status: {
      VlaamsCode: 'Ontvankelijk',
      VlaamsFase: 'Behandeling',
      Detail1: 'Volledig',
      Actie: { ActieNodig: true, Actie: 'Teken' },
    },
    Producten: [{ Id: '9007199254740993' }],
    DossierBeheerder: {
      Naam: 'Loket',
      Dienst: 'Wonen',
      Telefoon: '1700',
      Email: 'a@example.org',
      Website: null,
      Adres: { Straat: 'Kade', Nummer: '3', Postcode: '9000', Gemeente: 'Gent' },
    },
    Agenten: [
      { Identificatie: '00000000097', Toegangsrechten: [{ Code: 'Raadpleger' }] },
      { Identificatie: '0000000097', Toegangsrechten: [{ Code: 'Lezer - Premies' }, { Code: 'Beheerder' }] },
    ],
  })
})

test('a missing address or list of rights is no fault', () => {
  const item =
    '{"dossiernummer":7,"status":{},"dossier beheerder":{"naam":"Loket"},"agenten":[{"kboNummer":"1"}]}'
  expect(map(item)).toMatchObject({
    DossierBeheerder: { Adres: null },
    Agenten: [{ Toegangsrechten: [] }],
    Status: { Actie: null },
  })
})

test('what cannot be mapped is named', () => {
  expect(() => map('{"status":{},"agenten":[{}]}')).toThrow(/dossiernummer: Required; agenten.0: Give either/)
})
