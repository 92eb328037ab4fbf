export const datasetOperations = [] as const
