export const SERVICE_SINKS = [] as const
