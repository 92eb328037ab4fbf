import { DosisSink } from './dosis/dosis-sink'
import { dosisSettings, dosisTarget } from './dosis/settings'
import { sinkKind } from './kind'

export const SERVICE_SINKS = [
  sinkKind({
    settings: dosisSettings,
    target: dosisTarget,
    open: (settings, context) => new DosisSink(settings, context),
  }),
] as const
