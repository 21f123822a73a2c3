import { compareText, type Fields, type Manifest } from '../../kube/index.js';

const DIGITS = /^\d+$/;
const HEARTBEAT_FIELDS: ReadonlySet<string> = new Set([
  'lastHeartbeatTime',
  'lastProbeTime',
  'control-plane.alpha.kubernetes.io/leader',
]);

/** Orders two resource versions of one kind. They may exceed 64 bits. Undefined unless both are numbers. */
export function compareVersions(a: string | undefined, b: string | undefined): number | undefined {
  if (a === undefined || b === undefined || !DIGITS.test(a) || !DIGITS.test(b)) return undefined;
  return a.length - b.length || compareText(a, b);
}

function isSame(a: unknown, b: unknown): boolean {
  // Serialisers differ in whether they write an unset field as null.
  if ((a ?? null) === (b ?? null)) return true;
  if (typeof a !== 'object' || typeof b !== 'object' || !a || !b) return false;
  if (Array.isArray(a) || Array.isArray(b)) {
    return Array.isArray(a) && Array.isArray(b) && a.length === b.length && a.every((item, at) => isSame(item, b[at]));
  }
  for (const key in a) if (!HEARTBEAT_FIELDS.has(key) && !isSame((a as Fields)[key], (b as Fields)[key])) return false;
  for (const key in b) if (!(key in a) && !HEARTBEAT_FIELDS.has(key) && (b as Fields)[key] !== null) return false;
  return true;
}

/** Whether two versions differ in nothing but their version and heartbeat times. */
export function saysTheSame(a: Manifest, b: Manifest): boolean {
  return isSame(a, { ...b, metadata: { ...b.metadata, resourceVersion: a.metadata.resourceVersion } });
}
