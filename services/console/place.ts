import type { At, RefFieldsFragment as Ref } from './api/generated/operations.js';
import { Store } from './store.js';

const SHARED_KEYS = ['cluster', 'at', 'span', 'until', 'view', 'workload'] as const;

/** What each view adds to the address. Leaving a view drops it. */
const VIEW_KEYS = {
  findings: ['finding', 'namespace'],
  map: ['basis'],
  cascades: ['cascade', 'node'],
  spread: ['by'],
  plan: ['plan', 'nodes', 'afterwards', 'by', 'basis', 'maxLoad', 'goals', 'survive', 'allow', 'namespace'],
  changes: ['from', 'show', 'kind', 'namespace', 'name'],
  postmortem: ['finding', 'namespace'],
  pod: ['pod', 'uid'],
  node: ['node', 'basis'],
  object: ['kind', 'namespace', 'name'],
} as const;

export type ViewName = keyof typeof VIEW_KEYS;
type Key = (typeof SHARED_KEYS)[number] | (typeof VIEW_KEYS)[ViewName][number];

/** An object. Only a custom resource has a group. */
export type Named = Omit<Ref, 'group'> & Partial<Pick<Ref, 'group'>>;

/** Everything that decides the picture. It is the query string, and nothing else. */
export type Place = Readonly<Partial<Record<Key, string>>>;

/** Browsers refuse more than a few changes of address a second. */
const ADDRESS_PAUSE_MS = 350;

function placeInAddress(): Place {
  return Object.fromEntries(new URLSearchParams(location.search));
}

export const currentPlace: Store<Place> = new Store(placeInAddress());
let addressTimer: number | undefined;

addEventListener('popstate', () => currentPlace.set(placeInAddress()));

export function viewOf({ view }: Place): ViewName {
  return view && Object.hasOwn(VIEW_KEYS, view) ? (view as ViewName) : 'findings';
}

export function takesNamespace(place: Place): boolean {
  return VIEW_KEYS[viewOf(place)].some((key) => key === 'namespace');
}

function merged(from: Place, change: Place): Place {
  const view = viewOf({ ...from, ...change });
  const own = view === viewOf(from) ? { ...from, ...change } : change;
  const entries = [
    ...SHARED_KEYS.map((key) => [key, (key in change ? change : from)[key]]),
    ...VIEW_KEYS[view].map((key) => [key, own[key]]),
  ];
  return Object.fromEntries(entries.filter(([, value]) => value));
}

export function addressOf(from: Place, change: Place = {}): string {
  const query = new URLSearchParams(merged(from, change) as Record<string, string>).toString();
  return `?${query.replace(/%2F|%3A|%2C/g, decodeURIComponent)}`;
}

function writeAddress(): void {
  clearTimeout(addressTimer);
  addressTimer = undefined;
  history.replaceState(null, '', addressOf(currentPlace.value));
}

/** A step that Back undoes. A key set to undefined is removed. */
export function go(change: Place): void {
  if (addressTimer !== undefined) writeAddress();
  history.pushState(null, '', addressOf(currentPlace.value, change));
  currentPlace.set(merged(currentPlace.value, change));
}

/** A step that Back passes over, as each one of a drag or a replay. */
export function slide(change: Place): void {
  currentPlace.set(merged(currentPlace.value, change));
  addressTimer ??= setTimeout(writeAddress, ADDRESS_PAUSE_MS);
}

/** A sequence or a time. Undefined follows the newest position. */
export function atOf(at: string | undefined): At | undefined {
  if (!at) return undefined;
  return /^\d+$/.test(at) ? { sequence: Number(at) } : { time: at };
}

/** `shop/deployment/web`. A namespace alone stands for all its pods. */
export function groupKeyOf({ kind, namespace, name }: Named): string {
  return `${namespace}/${kind.toLowerCase()}/${name}`;
}

export function groupOf({ workload: key }: Place): { namespace: string; workload?: string } | undefined {
  const [namespace, ...rest] = key?.split('/') ?? [];
  return namespace ? { namespace, workload: rest.join('/') || undefined } : undefined;
}

/** As the API takes it: two groups may have kinds of one name. */
export function kindOfRef({ kind, group }: Named): string {
  return group ? `${kind}.${group}` : kind;
}

/** They tell of other objects, and have no state of their own to diagnose. */
const REPORTING_KINDS = /^(Event|Lease|(Node|Pod)Metrics)$/;

/** An object's page. */
export function placeOfRef(ref: Named, uid?: string): Place {
  const { namespace, name } = ref;
  const kind = kindOfRef(ref);
  if (kind === 'Pod') return { view: 'pod', pod: `${namespace}/${name}`, uid };
  if (kind === 'Node') return { view: 'node', node: name };
  if (kind === 'Cluster') return { view: 'map' };
  const object = { kind, namespace: namespace ?? undefined, name };
  return REPORTING_KINDS.test(kind) ? { view: 'changes', show: 'log', ...object } : { view: 'object', ...object };
}

/** The page of `shop/deployment/web`, or of `shop`. */
export function placeOfGroup(key: string): Place {
  const [namespace = '', kind, name] = key.split('/');
  return placeOfRef(kind && name ? { kind, namespace, name } : { kind: 'Namespace', namespace: null, name: namespace });
}
