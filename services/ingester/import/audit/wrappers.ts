import { type Fields, fieldsOf, isFields, textOf } from '../../../kube/index.js';
import { eventOfGoogleEntry, googleClusterOf, isGoogleEntry } from './google.js';

export interface Unwrapped {
  /** Absent when a log service has cut it short. */
  readonly event?: Fields;
  /** From a query of a cloud's log service, which may give the newest first, or one server after another. */
  readonly isUnordered?: boolean;
  readonly cluster?: string;
}

function isAuditEvent(value: Fields): boolean {
  return typeof value.auditID === 'string' || textOf(value.apiVersion)?.startsWith('audit.k8s.io/') === true;
}

/** The audit event that a value is, or that CloudWatch, Google Cloud, Azure Monitor or a log shipper wrapped in it. */
export function auditEventIn(value: Fields): Unwrapped | undefined {
  if (isAuditEvent(value)) return value.kind === undefined || value.kind === 'Event' ? { event: value } : undefined;
  if (value.metadata !== undefined) return undefined;
  if (isGoogleEntry(value))
    return { event: eventOfGoogleEntry(value), isUnordered: true, cluster: googleClusterOf(value) };
  const message = value.message ?? value['@message'];
  const inner = message ?? value.log ?? fieldsOf(value.properties).log;
  const isUnordered = message !== undefined;
  if (isFields(inner)) return isAuditEvent(inner) ? { event: inner, isUnordered } : undefined;
  if (typeof inner !== 'string' || !inner.includes('"audit.k8s.io/')) return undefined;
  try {
    return { event: fieldsOf(JSON.parse(inner)), isUnordered };
  } catch {
    return { isUnordered };
  }
}
