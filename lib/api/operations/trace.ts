export const traceOperations = [] as const
