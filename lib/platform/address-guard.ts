import { lookup } from 'node:dns'
import type { LookupFunction } from 'node:net'
import ipaddr from 'ipaddr.js'

// Metadata services that sit outside the link-local ranges: AWS and Google over IPv6, Alibaba, Azure, Oracle.
const METADATA_ADDRESSES = new Set([
  'fd00:ec2::254',
  'fd20:ce::254',
  '100.100.100.200',
  '168.63.129.16',
  '192.0.0.192',
])
const REFUSED_RANGES = new Set(['linkLocal', 'multicast', 'broadcast'])

/**
 * Why Millrace will not connect to this host, or undefined if it will. Private and loopback
 * addresses pass, since internal services are the usual target. A name is judged when it resolves.
 */
export function hostRefusal(host: string): string | undefined {
  const bare = host.replace(/^\[|\]$/g, '')
  if (!ipaddr.isValid(bare)) return undefined
  const address = behindNat64(ipaddr.process(bare))
  if (!REFUSED_RANGES.has(address.range()) && !METADATA_ADDRESSES.has(address.toString())) return undefined
  return `${address} is a link-local, multicast or cloud metadata address, which Millrace never calls`
}

/** A NAT64 gateway passes a connection on to the IPv4 address in the last four bytes. */
const behindNat64 = (address: ipaddr.IPv4 | ipaddr.IPv6) =>
  address.range() === 'rfc6052' ? ipaddr.fromByteArray(address.toByteArray().slice(12)) : address

/** Judges the very addresses that the socket will use, so a name cannot change in between. */
export const guardedLookup =
  (resolve: LookupFunction = lookup): LookupFunction =>
  (hostname, options, callback) =>
    resolve(hostname, options, (error, found, family) => {
      if (error) return callback(error, found, family)
      const addresses = typeof found === 'string' ? [found] : found.map(({ address }) => address)
      const refusal = addresses.map(hostRefusal).find(Boolean)
      callback(refusal ? new Error(`${hostname}: ${refusal}`) : null, found, family)
    })
