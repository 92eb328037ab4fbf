/** Sent with a subscription's id whenever its revision is raised. */
export const SUBSCRIPTION_CHANGED = 'subscription-changed'
