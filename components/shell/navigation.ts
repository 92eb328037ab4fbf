import {
  Bell,
  Braces,
  Cable,
  Cpu,
  Gauge,
  Layers,
  Library,
  type LucideIcon,
  MailX,
  RadioTower,
  Route,
  Settings,
  Sheet,
  Users,
} from 'lucide-react'

export interface Destination {
  label: string
  href: string
  icon: LucideIcon
  /** Other paths that belong to it. */
  also?: string[]
}

export const SECTIONS: { title?: string; items: Destination[] }[] = [
  {
    items: [
      { label: 'Overview', href: '/', icon: Gauge },
      { label: 'Trace', href: '/trace', icon: Route },
      { label: 'Alerts', href: '/alerts', icon: Bell },
    ],
  },
  {
    title: 'Sources',
    items: [
      { label: 'Pollers', href: '/pollers', icon: RadioTower, also: ['/new-poller'] },
      { label: 'Datasets', href: '/datasets', icon: Sheet, also: ['/new-dataset'] },
      { label: 'KBART', href: '/kbart', icon: Library },
      { label: 'Kafka', href: '/kafka', icon: Cable },
    ],
  },
  {
    title: 'Delivery',
    items: [
      { label: 'Topics', href: '/topics', icon: Layers, also: ['/messages'] },
      { label: 'Groups', href: '/groups', icon: Users, also: ['/subscribe'] },
      { label: 'Scripts', href: '/scripts', icon: Braces, also: ['/new-script'] },
      { label: 'Dead letters', href: '/dead-letters', icon: MailX },
    ],
  },
  {
    items: [
      { label: 'Workers', href: '/workers', icon: Cpu },
      { label: 'Settings', href: '/settings', icon: Settings },
    ],
  },
]
