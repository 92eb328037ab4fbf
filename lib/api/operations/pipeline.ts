export const pipelineOperations = [] as const
