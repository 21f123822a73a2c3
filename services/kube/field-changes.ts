import type { Json } from './history.js';
import { type Fields, fieldsOf, isFields, itemsOf, type Manifest, REDACTED } from './manifest.js';

export interface FieldChange {
  /** With names in place of indexes: `spec.template.spec.containers[api].env[DATABASE_URL].value`. */
  readonly path: string;
  /** Unlike `from` and `to`, it tells also of a hidden value whether it came or went. */
  readonly type: 'added' | 'changed' | 'removed';
  readonly from?: Json;
  readonly to?: Json;
  readonly hidden: boolean;
  /** Something hidden at or beneath the path may have changed: the recorder had no digest to compare with. */
  readonly unsure?: true;
}

/** A change that the two stored versions do not show. */
export function isHiddenChange({ hidden, type }: FieldChange): boolean {
  return hidden && type === 'changed';
}

/** A key of a mapping, or an item of a list. */
export type PathStep = string | { readonly name: string; readonly item: unknown };

/** A scalar, a list of scalars or an empty mapping that differs. */
export interface Difference {
  readonly steps: readonly PathStep[];
  readonly from: unknown;
  readonly to: unknown;
}

/** The first of these that tells a list's items apart names them. */
const ITEM_KEYS: readonly string[] = [
  'name',
  'key',
  'mountPath',
  'containerPort',
  'port',
  'topologyKey',
  'host',
  'path',
];
const LONGEST_VALUE = 1000;

/** Written by Kubernetes and by clients in passing. They follow from an edit, or from none. */
const BOOKKEEPING_ANNOTATION =
  /last-applied|^(?:deployment\.kubernetes\.io|(?:pv|volumes?(?:\.beta)?|endpoints)\.kubernetes\.io|(?:node|autoscaling|control-plane)\.alpha\.kubernetes\.io)\/|^deprecated\.daemonset\.|^cluster-autoscaler\.kubernetes\.io\/last-updated$/;
const CONDITION_TAINT =
  /^node\.(?:cloudprovider\.)?kubernetes\.io\/(?!out-of-service)|^(?:ToBeDeletedBy|DeletionCandidateOf)ClusterAutoscaler$|^karpenter\.sh\/(?:disrupt|unregistered)/;
/** The fields of a spec that a controller fills in. */
const BINDINGS: ReadonlyMap<string, string> = new Map([
  ['Pod', 'nodeName'],
  ['PersistentVolumeClaim', 'volumeName'],
  ['Namespace', 'finalizers'],
]);

/** What an object's author decides: neither its status nor the bookkeeping of Kubernetes. It shares the object's parts. */
export function intentOf({ apiVersion: _version, kind, metadata, status: _status, ...body }: Manifest): Fields {
  const annotations = Object.entries(fieldsOf(metadata.annotations)).filter(
    ([key]) => !BOOKKEEPING_ANNOTATION.test(key),
  );
  const intent = {
    metadata: { labels: fieldsOf(metadata.labels), annotations: Object.fromEntries(annotations) },
    ...body,
  };
  const spec = fieldsOf(body.spec);
  if (kind === 'Node')
    return {
      ...intent,
      spec: { ...spec, taints: itemsOf(spec.taints).filter(({ key }) => !CONDITION_TAINT.test(String(key))) },
    };
  const binding = BINDINGS.get(kind);
  return binding ? { ...intent, spec: { ...spec, [binding]: undefined } } : intent;
}

function nameBy(item: unknown, key: string): string | undefined {
  const name = key === 'name' ? (fieldsOf(item).name ?? fieldsOf(fieldsOf(item).metadata).name) : fieldsOf(item)[key];
  return typeof name === 'number' || (typeof name === 'string' && !holdsPlaceholder(name)) ? String(name) : undefined;
}

function itemsByName(items: readonly unknown[], key: string | undefined): Map<string | undefined, unknown> {
  return new Map(items.map((item, index) => [key === undefined ? String(index) : nameBy(item, key), item]));
}

function compareLists(
  before: readonly unknown[],
  after: readonly unknown[],
  steps: PathStep[],
  found: Difference[],
): void {
  const key = ITEM_KEYS.find((candidate) =>
    [before, after].every((items) => {
      const named = itemsByName(items, candidate);
      return named.size === items.length && !named.has(undefined);
    }),
  );
  const [had, has] = [itemsByName(before, key), itemsByName(after, key)];
  const foundBefore = found.length;
  for (const name of new Set([...had.keys(), ...has.keys()])) {
    const [from, to] = [had.get(name), has.get(name)];
    const start = found.length;
    compare(from, to, [...steps, { name: name ?? '', item: to ?? from }], found);
    // The path names the item already.
    const naming = found.slice(start).findIndex((each) => each.steps[steps.length + 1] === key);
    if (key !== undefined && naming >= 0 && found.length - start > 1) found.splice(start + naming, 1);
  }
  const [from, to] = [[...had.keys()], [...has.keys()]];
  if (found.length === foundBefore && from.some((name, index) => name !== to[index])) found.push({ steps, from, to });
}

function isAbsent(value: unknown): boolean {
  return value === undefined || value === null || (Array.isArray(value) && value.length === 0);
}

function ownField(value: unknown, key: string): unknown {
  return isFields(value) && Object.hasOwn(value, key) ? value[key] : undefined;
}

function compare(before: unknown, after: unknown, steps: PathStep[], found: Difference[]): void {
  if (before === after) return;
  const sides = [before, after].filter((side) => !isAbsent(side));
  if (sides.length === 0) return;
  if (sides.every((side) => Array.isArray(side) && side.some(isFields))) {
    compareLists((before ?? []) as unknown[], (after ?? []) as unknown[], steps, found);
    return;
  }
  const keys = new Set<string>();
  if (sides.every(isFields)) for (const side of sides) for (const key in side) keys.add(key);
  for (const key of keys) {
    const [from, to] = [ownField(before, key), ownField(after, key)];
    if (from !== to) compare(from, to, [...steps, key], found);
  }
  if (keys.size === 0 && JSON.stringify(before) !== JSON.stringify(after))
    found.push({ steps, from: isAbsent(before) ? undefined : before, to: isAbsent(after) ? undefined : after });
}

/** Leaf by leaf, also within what was added or removed whole. Null and an empty list count as absent. */
export function differencesBetween(before: Fields | undefined, after: Fields | undefined): Difference[] {
  const found: Difference[] = [];
  compare(before, after, [], found);
  return found;
}

export function pathOf(steps: readonly PathStep[]): string {
  const texts = steps.map((step) => {
    if (typeof step !== 'string') return `[${step.name}]`;
    return /^[A-Za-z_][\w-]*$/.test(step) ? `.${step}` : `[${step}]`;
  });
  return texts.join('').replace(/^\./, '');
}

/** Whether redaction has taken anything out of a value. */
export function holdsPlaceholder(value: unknown): boolean {
  return (typeof value === 'string' ? value : (JSON.stringify(value) ?? '')).includes(REDACTED);
}

function shortened(value: unknown): Json {
  const text = typeof value === 'string' ? value : (JSON.stringify(value) ?? '');
  return text.length > LONGEST_VALUE ? `${text.slice(0, LONGEST_VALUE)}…` : (value as Json);
}

export function fieldChangeOf({ steps, from, to }: Difference): FieldChange {
  const path = pathOf(steps);
  const type = from === undefined ? 'added' : to === undefined ? 'removed' : 'changed';
  if (holdsPlaceholder(from) || holdsPlaceholder(to)) return { path, type, hidden: true };
  return {
    path,
    type,
    ...(from !== undefined && { from: shortened(from) }),
    ...(to !== undefined && { to: shortened(to) }),
    hidden: false,
  };
}

/** What two stored versions show to differ. Without one, every field of the other: what a creation or a deletion touched. */
export function fieldChangesBetween(before: Manifest | undefined, after: Manifest | undefined): FieldChange[] {
  const none = { metadata: { labels: {}, annotations: {} } };
  return differencesBetween(before ? intentOf(before) : none, after ? intentOf(after) : none).map(fieldChangeOf);
}
