// Needs a price for each parcel that is booked, and quotes it once some service has answered.
import { newMessage, newNeed, RapidApplication, River } from 'millrace/sdk/rivers'

const rapid = RapidApplication.create({
  KAFKA_CONSUMER_GROUP_ID: 'bookings',
  RAPID_APP_NAME: 'bookings',
  HTTP_PORT: '8082',
  ...process.env,
})

new River(rapid, 'booked-parcels')
  .precondition((rules) => rules.requireValue('@event_name', 'parcel_booked'))
  .validate((rules) => rules.requireKey('parcel', 'kilos', 'mode'))
  .register({
    async onPacket(packet, context) {
      const fields = { parcel: packet.get('parcel'), kilos: packet.get('kilos'), mode: packet.get('mode') }
      await context.publish(newNeed(['Price'], fields))
    },
  })

new River(rapid, 'solved-prices')
  .precondition((rules) => rules.requireKey('@løsning.Price'))
  .validate((rules) => rules.requireKey('parcel', '@løsning.Price.cents'))
  .register({
    async onPacket(packet, context) {
      const quote = { parcel: packet.get('parcel'), cents: packet.get('@løsning.Price.cents') }
      await context.publish(newMessage('parcel_quoted', quote))
      rapid.log.info('Quoted a parcel')
    },
  })

await rapid.start()
