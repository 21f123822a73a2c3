import { type Fields, fieldsOf, InputError, isFields, numberOf, RECORDED_KINDS, textOf } from '../../kube/index.js';
import { parseTime } from './interchange.js';

/** A request that the API server carried out, on a recorded kind, with the bodies needed to follow it. */
export interface Request {
  readonly verb: string;
  readonly kind: string;
  readonly subresource?: string;
  readonly namespace?: string;
  readonly name?: string;
  readonly actor?: string;
  readonly body: Fields;
  readonly response: Fields;
}

const WRITES: ReadonlySet<unknown> = new Set(['create', 'update', 'patch', 'delete', 'deletecollection']);
const READS: ReadonlySet<unknown> = new Set(['get', 'list']);
const FOLLOWED_SUBRESOURCES: ReadonlySet<unknown> = new Set([
  undefined,
  'status',
  'binding',
  'eviction',
  'scale',
  'finalize',
  'resize',
  'ephemeralcontainers',
]);
const KINDS_BY_RESOURCE: ReadonlyMap<unknown, string> = new Map([
  ...RECORDED_KINDS.filter(({ kind }) => !kind.endsWith('Metrics')).map(({ plural, kind }): [string, string] => [
    plural,
    kind,
  ]),
  ['bindings', 'Pod'],
]);
const BUILT_IN_GROUP = /^(?:|apps|batch|policy|autoscaling|extensions|(?:events|coordination|scheduling)\.k8s\.io)$/;

export const AUDIT_POLICY_ADVICE = `The twin needs the level RequestResponse for writes, as in this policy (whole in deploy/audit-policy.yaml):

  apiVersion: audit.k8s.io/v1
  kind: Policy
  omitStages: [RequestReceived]
  rules:
    - level: RequestResponse
      verbs: [create, update, patch, delete, deletecollection]
      resources:
        - {group: "", resources: [pods, "pods/*", nodes, "nodes/*", namespaces, services, events]}
        - {group: apps}
        - {group: policy}`;

function isAuditEvent(value: Fields): boolean {
  return typeof value.auditID === 'string' || textOf(value.apiVersion)?.startsWith('audit.k8s.io/') === true;
}

/** The audit event that a value is, or that a log shipper wrapped in it: CloudWatch, Azure Monitor, Fluent Bit. */
export function auditEventIn(value: Fields): Fields | undefined {
  if (isAuditEvent(value)) return value.kind === undefined || value.kind === 'Event' ? value : undefined;
  const inner = value.message ?? value['@message'] ?? value.log ?? fieldsOf(value.properties).log;
  if (value.metadata !== undefined) return undefined;
  if (isFields(inner)) return isAuditEvent(inner) ? inner : undefined;
  if (typeof inner !== 'string' || !inner.includes('"audit.k8s.io/')) return undefined;
  try {
    return fieldsOf(JSON.parse(inner));
  } catch {
    throw new InputError('the audit event in this line is not valid JSON; log services cut long ones short');
  }
}

/** When the request was complete, which is the nearest that the log comes to when a watch saw it. */
export function auditTimeOf(event: Fields): number {
  return parseTime(event.stageTimestamp ?? event.requestReceivedTimestamp ?? event.timestamp, 'stageTimestamp');
}

function isDryRun({ requestURI }: Fields, body: Fields): boolean {
  const listed = fieldsOf(body.deleteOptions ?? body).dryRun;
  return /[?&]dryRun=/.test(textOf(requestURI) ?? '') || (Array.isArray(listed) && listed.length > 0);
}

export function requestOf(event: Fields): Request | 'no change' | 'no bodies' {
  const { verb, stage, requestObject, responseObject } = event;
  const { resource, apiGroup, subresource, namespace, name } = fieldsOf(event.objectRef);
  const kind = BUILT_IN_GROUP.test(textOf(apiGroup) ?? '') ? KINDS_BY_RESOURCE.get(resource) : undefined;
  const code = numberOf(fieldsOf(event.responseStatus).code) ?? 200;
  const body = fieldsOf(requestObject);
  if (stage !== 'ResponseComplete' || code >= 300 || !kind || isDryRun(event, body)) return 'no change';
  if (!(WRITES.has(verb) || READS.has(verb)) || !FOLLOWED_SUBRESOURCES.has(textOf(subresource))) return 'no change';
  if (!isFields(responseObject)) return WRITES.has(verb) ? 'no bodies' : 'no change';
  return {
    verb: String(verb),
    kind,
    subresource: resource === 'bindings' ? 'binding' : textOf(subresource),
    namespace: textOf(namespace),
    name: textOf(name) ?? textOf(fieldsOf(body.metadata).name),
    actor: textOf(fieldsOf(event.impersonatedUser ?? event.user).username),
    body,
    response: responseObject,
  };
}
