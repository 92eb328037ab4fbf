import type { Message } from '@/lib/log/message'

/** What they are counted under when they are filtered. */
export const PRESSURE_CAUSE = 'Load-test message'

export const isPressureTraffic = ({ envelope }: Message) => envelope.properties?.isPressureTraffic === 'true'
