import type { StartDuty } from './duty'

export const startDatasets: StartDuty = () => ({ close: async () => {} })
