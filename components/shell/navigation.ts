import { Braces, Gauge, Layers, Library, type LucideIcon, MailX, Settings, Users } from 'lucide-react'

export interface Destination {
  label: string
  href: string
  icon: LucideIcon
  /** Other paths that belong to it. */
  also?: string[]
}

export const SECTIONS: { title?: string; items: Destination[] }[] = [
  { items: [{ label: 'Overview', href: '/', icon: Gauge }] },
  { title: 'Sources', items: [{ label: 'KBART', href: '/kbart', icon: Library }] },
  {
    title: 'Delivery',
    items: [
      { label: 'Topics', href: '/topics', icon: Layers, also: ['/messages'] },
      { label: 'Groups', href: '/groups', icon: Users, also: ['/subscribe'] },
      { label: 'Scripts', href: '/scripts', icon: Braces, also: ['/new-script'] },
      { label: 'Dead letters', href: '/dead-letters', icon: MailX },
    ],
  },
  { items: [{ label: 'Settings', href: '/settings', icon: Settings }] },
]
