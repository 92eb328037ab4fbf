export const scriptLink = (name: string) => `/scripts/${name}`
