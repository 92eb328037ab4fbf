// From a case system's status change to what DOSIS takes. What it is worth is for DOSIS to say.
import { parse } from 'lossless-json'
import { z } from 'zod'
import { parseOrRefuse } from '@/lib/platform/problem'

const text = z.string().nullable().default(null)

const manager = z
  .object({
    naam: text,
    dienst: text,
    telefoon: text,
    email: text,
    website: text,
    adres: z.object({ straat: text, huisnummer: text, postcode: text, gemeente: text }).nullish(),
  })
  .nullish()

const agent = z
  .object({
    rijksregisternummer: text,
    kboNummer: text,
    toegangsrechten: z.array(z.object({ recht: z.string(), context: text })).nullish(),
  })
  .refine(
    ({ rijksregisternummer, kboNummer }) => !rijksregisternummer !== !kboNummer,
    'Give either rijksregisternummer or kboNummer',
  )

const item = z.object({
  dossiernummer: z.string().min(1),
  dossiernaam: text,
  doorverwijzingUrl: text,
  wijzigingsdatum: text,
  product: text,
  status: z.object({ vlaamseFase: text, vlaamseCode: text, detail: text, actie: text }),
  'dossier beheerder': manager,
  dossierbeheerder: manager,
  agenten: z.array(agent).nullish(),
})

export type Dossier = ReturnType<typeof dossierOf>

/** All but the UploadId. Throws if the body is not such an item. */
export function dossierOf(body: Buffer, bronUri: string) {
  // DOSIS takes every number as text, so each keeps its digits.
  const given = parseOrRefuse(
    item,
    parse(new TextDecoder('utf-8', { fatal: true }).decode(body), undefined, String),
  )
  const { status } = given
  return {
    Identificatie: { Bron: bronUri, DossierNummer: given.dossiernummer },
    Naam: given.dossiernaam,
    WijzigingsDatum: given.wijzigingsdatum,
    Doorverwijzing: given.doorverwijzingUrl,
    TypeDossierCode: 'DossierStatus',
    Status: {
      VlaamsCode: status.vlaamseCode,
      VlaamsFase: status.vlaamseFase,
      Detail1: status.detail,
      Actie: status.actie ? { ActieNodig: true, Actie: status.actie } : null,
    },
    Producten: given.product ? [{ Id: given.product }] : [],
    DossierBeheerder: managerOf(given['dossier beheerder'] ?? given.dossierbeheerder),
    Agenten: (given.agenten ?? []).map(agentOf),
  }
}

function managerOf(given: z.output<typeof manager>) {
  if (!given) return null
  const { adres } = given
  return {
    Naam: given.naam,
    Dienst: given.dienst,
    Telefoon: given.telefoon,
    Email: given.email,
    Website: given.website,
    Adres: adres
      ? { Straat: adres.straat, Nummer: adres.huisnummer, Postcode: adres.postcode, Gemeente: adres.gemeente }
      : null,
  }
}

function agentOf({ rijksregisternummer, kboNummer, toegangsrechten }: z.output<typeof agent>) {
  const codes = rijksregisternummer
    ? ['Raadpleger']
    : (toegangsrechten ?? []).map(({ recht, context }) => (context ? `${recht} - ${context}` : recht))
  return { Identificatie: rijksregisternummer || kboNummer, Toegangsrechten: codes.map((Code) => ({ Code })) }
}
