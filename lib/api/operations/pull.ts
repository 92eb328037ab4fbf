export const pullOperations = [] as const
