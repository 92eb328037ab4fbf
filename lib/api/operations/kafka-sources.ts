export const kafkaSourceOperations = [] as const
