export const alertOperations = [] as const
