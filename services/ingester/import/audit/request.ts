import { type Fields, fieldsOf, isFields, isoOf, textOf } from '../../../kube/index.js';
import { builtInKindOf, type Call, callOf } from '../../audit/call.js';
import { type RecordingChoices, treatmentOf } from '../../record/choices.js';
import { NODE_LEASE_NAMESPACE } from '../../record/normalise.js';
import { parseTime } from '../interchange.js';

/** A request that the API server carried out, with what is needed to follow it. */
export interface Request extends Call {
  readonly body: Fields;
  /** Absent where the policy leaves it out, and the request alone tells what happened. */
  readonly response?: Fields;
}

/** A write of which the log does not show the result. */
export interface Hole {
  readonly lacking: string;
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

/** When the request was complete, which is the nearest that the log comes to when a watch saw it. */
export function auditTimeOf(event: Fields): number {
  return parseTime(event.stageTimestamp ?? event.requestReceivedTimestamp ?? event.timestamp, 'stageTimestamp');
}

function isRecorded(call: Call, choices: RecordingChoices): boolean {
  const info = builtInKindOf(call);
  if (info?.kind === 'Lease' && call.namespace !== NODE_LEASE_NAMESPACE) return false;
  return !info || treatmentOf(info, choices).recorded;
}

/** EKS logs the kubelets' status writes, and the emptying of a namespace, without their answers. */
function speaksForItself({ verb, subresource }: Call, event: Fields): boolean {
  const body = fieldsOf(event.requestObject);
  if (verb === 'deletecollection') return !/[?&](?:label|field)Selector=[^&]/.test(textOf(event.requestURI) ?? '');
  if (subresource === 'status') return isFields(body.status);
  return verb === 'delete' || subresource === 'eviction' || (subresource === 'binding' && isFields(body.target));
}

/** Undefined if it changes nothing that is recorded. */
export function requestOf(event: Fields, choices: RecordingChoices): Request | Hole | undefined {
  const call = callOf(event);
  if (!call || !(WRITES.has(call.verb) || READS.has(call.verb))) return undefined;
  if (!FOLLOWED_SUBRESOURCES.has(call.subresource) || !isRecorded(call, choices)) return undefined;
  const body = fieldsOf(event.requestObject);
  if (isFields(event.responseObject)) return { ...call, body, response: event.responseObject };
  if (!WRITES.has(call.verb)) return undefined;
  if (speaksForItself(call, event)) return { ...call, body };
  // That a node's Lease was written is all that a heartbeat says.
  const isHeartbeat = builtInKindOf(call)?.kind === 'Lease';
  return isHeartbeat
    ? { ...call, body: { spec: { renewTime: isoOf(auditTimeOf(event)) } } }
    : { lacking: call.resource };
}
