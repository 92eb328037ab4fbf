/** @type {import('next').NextConfig} */
export default {
  poweredByHeader: false,
  agentRules: false,
  turbopack: { root: import.meta.dirname },
  // `npm test` checks types; checking them again would only slow the first start.
  typescript: { ignoreBuildErrors: true },
}
