import {
  apiGroupOf,
  customGroupOf,
  type Fields,
  fieldsOf,
  InputError,
  isControllerKind,
  itemsIn,
  keyOf,
  kindInfo,
  kindOf,
  type Manifest,
  matches,
  messageOf,
  parseQuantity,
  refOfManifest,
  selectorOf,
  textMapOf,
  textOf,
  workloadName,
} from '../../kube/index.js';
import { checkedTemplateOf } from './pod.js';

const MOST_OBJECTS = 5000;
/** These groups gain no kinds, so one that is not known is misspelt. */
const SETTLED_GROUPS: readonly string[] = ['', 'apps', 'batch', 'policy', 'autoscaling'];
const KINDS_WITH_SELECTOR: readonly string[] = ['Deployment', 'StatefulSet', 'DaemonSet', 'ReplicaSet'];
const STRATEGIES: Readonly<Record<string, readonly unknown[]>> = {
  Deployment: ['RollingUpdate', 'Recreate'],
  StatefulSet: ['RollingUpdate', 'OnDelete'],
  DaemonSet: ['RollingUpdate', 'OnDelete'],
};

function checkCount(value: unknown, field: string, mayBeShare: boolean): void {
  const isShare = mayBeShare && typeof value === 'string' && /^\d+%$/.test(value);
  if (value === undefined || value === null || isShare || (Number.isInteger(value) && (value as number) >= 0)) return;
  const wanted = `a whole number${mayBeShare ? ' or a percentage' : ''}`;
  throw new InputError(`${field} must be ${wanted}, not ${JSON.stringify(value)}.`);
}

function checkWorkload(kind: string, manifest: Manifest): void {
  const { metadata } = checkedTemplateOf(manifest);
  if (kind === 'Pod') return;
  const spec = fieldsOf(manifest.spec);
  for (const field of ['replicas', 'parallelism', 'completions']) checkCount(spec[field], `spec.${field}`, false);
  const { type, rollingUpdate } = fieldsOf(spec.strategy ?? spec.updateStrategy);
  if (type && STRATEGIES[kind]?.includes(type) === false)
    throw new InputError(`The strategy must be ${STRATEGIES[kind].join(' or ')}, not ${JSON.stringify(type)}.`);
  const { maxSurge, maxUnavailable, partition } = fieldsOf(rollingUpdate);
  checkCount(maxSurge, 'maxSurge', true);
  checkCount(maxUnavailable, 'maxUnavailable', true);
  checkCount(partition, 'partition', false);
  if ([maxSurge, maxUnavailable].every((count) => count === 0 || count === '0%'))
    throw new InputError('maxSurge and maxUnavailable may not both be 0.');
  if (!KINDS_WITH_SELECTOR.includes(kind)) return;
  const selector = selectorOf(spec.selector);
  if (!selector?.length || !matches(selector, textMapOf(fieldsOf(metadata).labels)))
    throw new InputError("spec.selector must be given, and match the labels of the pod's template.");
}

function checkAmounts(amounts: unknown): void {
  for (const [name, amount] of Object.entries(fieldsOf(amounts)))
    if (parseQuantity(amount) === undefined)
      throw new InputError(`${JSON.stringify(amount)} is no quantity of ${name}.`);
}

function check(kind: string, manifest: Manifest): void {
  const group = apiGroupOf(manifest.apiVersion ?? '');
  const isMisspelt = customGroupOf(kind) ? !group.includes('.') : !kindInfo(kind) && SETTLED_GROUPS.includes(group);
  if (isMisspelt)
    throw new InputError(`Kubernetes has no kind "${manifest.kind}" in "${manifest.apiVersion ?? 'v1'}".`);
  const spec = fieldsOf(manifest.spec);
  if (kind === 'Pod' || isControllerKind(kind)) checkWorkload(kind, manifest);
  if (kind === 'ResourceQuota') checkAmounts(spec.hard);
  if (kind === 'PersistentVolumeClaim') checkAmounts(fieldsOf(spec.resources).requests);
}

/** What the API server sets by itself is left out, since a manifest may come from `kubectl get`. */
function manifestOf({ status, ...object }: Fields, at: number): Manifest {
  const { name, generateName, namespace, labels, annotations } = fieldsOf(object.metadata);
  const given = textOf(name) ?? (textOf(generateName) && `${generateName}sim${at + 1}`);
  const kind = textOf(object.kind);
  if (!kind || !given)
    throw new InputError(`Object ${at + 1} of the manifests has no ${kind ? 'metadata.name' : 'kind'}.`);
  const isNamespaced = kindInfo(kindOf(object))?.namespaced ?? true;
  const place = isNamespaced ? (textOf(namespace) ?? 'default') : undefined;
  const metadata = { name: given, namespace: place, labels, annotations };
  return { ...object, kind, apiVersion: textOf(object.apiVersion), metadata };
}

/** Checked as the API server would, as far as the simulation depends on it. Of two of one name the later counts. */
export function manifestsIn(value: unknown): Manifest[] {
  const items = itemsIn(value);
  if (items.length === 0) throw new InputError('The manifests hold no object.');
  if (items.length > MOST_OBJECTS) throw new InputError(`One step may apply at most ${MOST_OBJECTS} objects.`);
  const byKey = new Map<string, Manifest>();
  for (const manifest of items.map(manifestOf)) {
    const ref = refOfManifest(manifest);
    try {
      check(ref.kind, manifest);
    } catch (error) {
      throw error instanceof InputError ? new InputError(`${workloadName(ref)}: ${messageOf(error)}`) : error;
    }
    byKey.set(keyOf(ref), manifest);
  }
  return [...byKey.values()];
}
