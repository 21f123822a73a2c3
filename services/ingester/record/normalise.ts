import { isFields, type KindInfo, kindInfo, type Manifest, type ManifestMetadata, textOf } from '../../kube/index.js';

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

function groupOf(apiVersion: string): string {
  return apiVersion.slice(0, Math.max(apiVersion.indexOf('/'), 0));
}

/** Custom resources reuse names: Knative has a Service, Longhorn a Node. */
export function isBuiltIn(info: KindInfo, apiVersion: string): boolean {
  if (apiVersion === info.apiVersion) return true;
  const group = groupOf(apiVersion);
  return group === groupOf(info.apiVersion) || group === (info.kind === 'Event' ? 'events.k8s.io' : 'extensions');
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

function normaliseIdentity(metadata: Editable, info: KindInfo): void {
  if (info.namespaced) metadata.namespace = textOf(metadata.namespace) ?? 'default';
  else if ('namespace' in metadata) delete metadata.namespace;
  if (typeof metadata.resourceVersion === 'number') metadata.resourceVersion = String(metadata.resourceVersion);
  if (!textOf(metadata.resourceVersion)) delete metadata.resourceVersion;
  if (!textOf(metadata.uid)) delete metadata.uid;
}

/** Gives an object the one shape that the log holds, in place. `expected` names a list's items, which lack a kind. */
export function normalise(value: unknown, expected?: KindInfo): Manifest | Refusal {
  const object = editable(value);
  const kind = textOf(object?.kind) ?? expected?.kind;
  if (!object || !kind) return 'malformed';
  const info = kindInfo(kind);
  if (!info) return 'other kind';
  const apiVersion = textOf(object.apiVersion) ?? expected?.apiVersion ?? info.apiVersion;
  if (!isBuiltIn(info, apiVersion)) return 'other kind';
  const metadata = editable(object.metadata) as ManifestMetadata | undefined;
  if (!metadata || !textOf(metadata.name)) return 'malformed';
  if (kind === 'Lease' && metadata.namespace !== NODE_LEASE_NAMESPACE) return 'other kind';

  object.kind = info.kind;
  object.apiVersion = apiVersion;
  if (kind === 'Event' && (apiVersion !== 'v1' || 'regarding' in object)) toCoreEvent(object);
  delete metadata.managedFields;
  normaliseIdentity(metadata, info);
  return isDeeperThan(object, MOST_NESTING) ? 'too deep' : (object as Manifest);
}
