export function PullConsumers(_: { params: { group: string; topic: string } }) {
  return null
}
