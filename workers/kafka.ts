import type { StartDuty } from './duty'

export const startKafkaSources: StartDuty = () => ({ close: async () => {} })
