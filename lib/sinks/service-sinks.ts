import { DosisSink } from './dosis/dosis-sink'
import { dosisSettings, dosisTarget } from './dosis/settings'
import { KafkaSink } from './kafka/kafka-sink'
import { kafkaSinkSettings, kafkaTarget } from './kafka/settings'
import { sinkKind } from './kind'

export const SERVICE_SINKS = [
  sinkKind({
    settings: kafkaSinkSettings,
    target: kafkaTarget,
    open: (settings, context) => new KafkaSink(settings, context),
  }),
  sinkKind({
    settings: dosisSettings,
    target: dosisTarget,
    open: (settings, context) => new DosisSink(settings, context),
  }),
] as const
