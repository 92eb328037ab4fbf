export const workerOperations = [] as const
