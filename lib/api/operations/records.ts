export const recordOperations = [] as const
