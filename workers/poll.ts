import type { StartDuty } from './duty'

export const startPolling: StartDuty = () => ({ close: async () => {} })
