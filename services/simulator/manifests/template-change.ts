import { fieldsOf, isFields, parseMillis, REDACTED } from '../../kube/index.js';

/** UNKNOWN: all that was recorded is equal, but some of it was hidden or not recorded. */
export type TemplateChange = 'NONE' | 'UNKNOWN' | 'CHANGED';

/** What the API server writes where a template is silent. Upstream: pkg/apis/core/v1/defaults.go. */
const DEFAULTS: ReadonlyMap<string, unknown> = new Map(
  Object.entries({
    apiVersion: 'v1',
    defaultMode: 0o644,
    divisor: '0',
    dnsPolicy: 'ClusterFirst',
    expirationSeconds: 3600,
    failureThreshold: 3,
    path: '/',
    periodSeconds: 10,
    protocol: 'TCP',
    restartPolicy: 'Always',
    schedulerName: 'default-scheduler',
    scheme: 'HTTP',
    successThreshold: 1,
    terminationGracePeriodSeconds: 30,
    terminationMessagePath: '/dev/termination-log',
    terminationMessagePolicy: 'File',
    timeoutSeconds: 1,
    volumeMode: 'Filesystem',
  }),
);

/** Derived from other fields, or added by controllers and by `kubectl rollout restart`. An apply leaves them be. */
const ADDED_BY_OTHERS =
  /^(imagePullPolicy|serviceAccount|creationTimestamp|pod-template-hash|(batch\.kubernetes\.io\/)?(controller-uid|job-name)|kubectl\.kubernetes\.io\/restartedAt)$/;
const QUANTITY_HOLDERS: readonly string[] = ['requests', 'limits', 'overhead'];
const MOST_DEPTH = 32;

function worstOf(changes: readonly TemplateChange[]): TemplateChange {
  return (['CHANGED', 'UNKNOWN'] as const).find((change) => changes.includes(change)) ?? 'NONE';
}

function isHidden(value: unknown): boolean {
  return value === REDACTED || (Array.isArray(value) && value.length === 1 && value[0] === REDACTED);
}

function isSameScalar(recorded: unknown, given: unknown, field: string, holder: string): boolean {
  if (given === undefined || given === null)
    return (recorded ?? '') === '' || recorded === DEFAULTS.get(field) || ADDED_BY_OTHERS.test(field);
  // The API server stores no empty value.
  if (recorded === undefined || recorded === null) return !given || given === DEFAULTS.get(field);
  if (QUANTITY_HOLDERS.includes(holder) || field === 'sizeLimit') return parseMillis(recorded) === parseMillis(given);
  // YAML 1.2 reads the mode 0644 as a decimal number.
  const asOctal = /^(defaultMode|mode)$/.test(field) ? Number.parseInt(String(given), 8) : undefined;
  return String(recorded) === String(given) || recorded === asOctal;
}

function compare(recorded: unknown, given: unknown, path: readonly string[]): TemplateChange {
  if (path.length > MOST_DEPTH) return 'UNKNOWN';
  if (isHidden(recorded) && given !== undefined) return isHidden(given) || given === '' ? 'NONE' : 'UNKNOWN';
  if (Array.isArray(recorded) || Array.isArray(given)) {
    const [before = [], after = []] = [recorded, given].map((items) => (Array.isArray(items) ? items : undefined));
    if (before.length !== after.length) return 'CHANGED';
    return worstOf(before.map((item, at) => compare(item, after[at], [...path, ''])));
  }
  if (isFields(recorded) || isFields(given)) {
    const [before, after] = [fieldsOf(recorded), fieldsOf(given)];
    const fields = [...new Set([...Object.keys(before), ...Object.keys(after)])];
    return worstOf(fields.map((field) => compare(before[field], after[field], [...path, field])));
  }
  return isSameScalar(recorded, given, path.at(-1) ?? '', path.at(-2) ?? '') ? 'NONE' : 'CHANGED';
}

/** Whether applying a pod template, as people write it, would change the one that the API server holds. */
export function templateChange(recorded: unknown, given: unknown): TemplateChange {
  return isFields(recorded) ? compare(recorded, given, []) : 'UNKNOWN';
}
