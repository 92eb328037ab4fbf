import { sharedApi } from '@/lib/api/shared'

const answer = (request: Request) => sharedApi()(request)

export { answer as DELETE, answer as GET, answer as PATCH, answer as POST, answer as PUT }
