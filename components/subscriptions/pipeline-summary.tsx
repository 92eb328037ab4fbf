export function PipelineSummary(_: { params: { group: string; topic: string } }) {
  return null
}
