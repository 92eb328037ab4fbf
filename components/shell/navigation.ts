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
      { label: 'Settings', href: '/settings', icon: Settings, also: ['/api-reference'] },
    ],
  },
]

/** Pages that the sidebar does not list, for Ctrl-K. */
export const INNER_PAGES = [
  { label: 'KBART packages', href: '/kbart/packages' },
  { label: 'KBART titles', href: '/kbart/titles' },
  { label: 'Alert channels', href: '/alerts?view=channels' },
  { label: 'People', href: '/settings/people' },
  { label: 'Sign-in', href: '/settings/sign-in' },
  { label: 'Audit', href: '/settings/audit' },
  { label: 'Your account', href: '/settings/account' },
  { label: 'API reference', href: '/api-reference' },
  { label: 'New subscription', href: '/subscribe' },
  { label: 'New poller', href: '/new-poller' },
  { label: 'New dataset', href: '/new-dataset' },
  { label: 'New script', href: '/new-script' },
]
