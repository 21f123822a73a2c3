import {
  apiGroupOf,
  bareKind,
  guessedKindInfo,
  isFields,
  type KindInfo,
  kindInfo,
  kindOf,
  type Manifest,
  type ManifestMetadata,
  textOf,
} from '../../kube/index.js';

export const MOST_NESTING = 100;
export const NODE_LEASE_NAMESPACE = 'kube-node-lease';

/** Why a value is not recorded. */
export type Refusal = 'other kind' | 'malformed' | 'too deep';

export type Editable = Record<string, unknown>;

export function editable(value: unknown): Editable | undefined {
  return isFields(value) ? value : undefined;
}

const CORE_EVENT_FIELDS: Readonly<Record<string, string>> = {
  regarding: 'involvedObject',
  note: 'message',
  reportingController: 'reportingComponent',
  deprecatedSource: 'source',
  deprecatedCount: 'count',
  deprecatedFirstTimestamp: 'firstTimestamp',
  deprecatedLastTimestamp: 'lastTimestamp',
};

/** Kubernetes holds kinds and groups to these forms, so neither can pass for another key or scope. */
const KIND = /^[A-Za-z][A-Za-z0-9-]{0,62}(?:\.[a-z0-9][a-z0-9.-]{0,252})?$/;
/** Bodies of requests and of answers, and the twin's own model, which no server stores. */
const NOT_STORED: readonly string[] = ['Eviction', 'Scale', 'NodeSilence'];

/** Custom resources reuse names: Knative has a Service, Longhorn a Node. */
export function isBuiltIn(info: KindInfo, apiVersion: string): boolean {
  return kindOf({ kind: info.kind, apiVersion }) === info.kind;
}

/** The kind of a normalised object. */
export function infoOf(object: Manifest): KindInfo {
  const kind = kindOf(object);
  return kindInfo(kind) ?? guessedKindInfo(kind, object.metadata.namespace !== undefined, object.apiVersion);
}

function isDeeperThan(value: object, levels: number): boolean {
  if (levels === 0) return true;
  if (Array.isArray(value)) {
    for (const item of value) if (typeof item === 'object' && item && isDeeperThan(item, levels - 1)) return true;
    return false;
  }
  for (const key in value) {
    const item = (value as Editable)[key];
    if (typeof item === 'object' && item && isDeeperThan(item, levels - 1)) return true;
  }
  return false;
}

function toCoreEvent(event: Editable): void {
  event.apiVersion = 'v1';
  for (const [field, coreField] of Object.entries(CORE_EVENT_FIELDS)) {
    if (!(field in event)) continue;
    event[coreField] = event[field];
    delete event[field];
  }
}

function normaliseIdentity(metadata: Editable, namespaced: boolean): void {
  if (namespaced) metadata.namespace = textOf(metadata.namespace) ?? 'default';
  else if ('namespace' in metadata) delete metadata.namespace;
  if (typeof metadata.resourceVersion === 'number') metadata.resourceVersion = String(metadata.resourceVersion);
  if (!textOf(metadata.resourceVersion)) delete metadata.resourceVersion;
  if (!textOf(metadata.uid)) delete metadata.uid;
}

/** Gives an object the one shape that the log holds, in place. `expected` names a list's items, which lack a kind. */
export function normalise(value: unknown, expected?: KindInfo): Manifest | Refusal {
  const object = editable(value);
  const name = textOf(object?.kind) ?? (expected && bareKind(expected.kind));
  if (!object || !name) return 'malformed';
  const apiVersion = textOf(object.apiVersion) ?? expected?.apiVersion ?? kindInfo(name)?.apiVersion ?? '';
  const kind = kindOf({ kind: name, apiVersion });
  const info = kindInfo(kind) ?? (expected?.kind === kind ? expected : undefined);
  const mayBeStored = kind.includes('.') || (apiGroupOf(apiVersion) !== '' && !NOT_STORED.includes(kind));
  if (!info && !(mayBeStored && KIND.test(kind) && bareKind(kind) === name)) return 'other kind';
  const metadata = editable(object.metadata) as ManifestMetadata | undefined;
  if (!metadata || !textOf(metadata.name)) return 'malformed';
  if (kind === 'Lease' && metadata.namespace !== NODE_LEASE_NAMESPACE) return 'other kind';

  object.kind = bareKind(kind);
  object.apiVersion = apiVersion;
  if (kind === 'Event' && (apiVersion !== 'v1' || 'regarding' in object)) toCoreEvent(object);
  normaliseIdentity(metadata, info?.namespaced ?? textOf(metadata.namespace) !== undefined);
  return isDeeperThan(object, MOST_NESTING) ? 'too deep' : (object as Manifest);
}
