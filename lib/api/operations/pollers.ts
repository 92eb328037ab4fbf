export const pollerOperations = [] as const
