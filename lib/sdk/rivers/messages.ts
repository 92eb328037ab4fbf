import { hostname } from 'node:os'
import { createPacket, type Fields, type Packet, participantOf } from './packet'

export function newMessage(fields?: Fields): Packet
export function newMessage(eventName: string, fields?: Fields): Packet
export function newMessage(first?: string | Fields, fields?: Fields): Packet {
  const all = typeof first === 'string' ? { '@event_name': first, ...fields } : { ...first }
  return createPacket(all, participantOf(process.env, hostname()))
}

/** Asks whichever services can to answer under `@løsning`. */
export const newNeed = (needs: string[], fields?: Fields) =>
  newMessage('behov', { '@behov': needs, '@behovId': crypto.randomUUID(), ...fields })
