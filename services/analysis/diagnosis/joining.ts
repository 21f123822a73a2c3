import { MINUTE_MS, type Node, nodeCondition } from '../../kube/index.js';
import type { Inquiry } from './inquiry.js';

/** A new node is not ready until its network plugin has started on it. */
const JOINING_MS = 5 * MINUTE_MS;
/** The kubelet dates its first conditions, and the API server the node. */
const REGISTRATION_SLACK_MS = 10_000;

/** It has only just registered, and has not been ready yet. */
export function isJoining(node: Node, { nowMs }: Inquiry): boolean {
  const { createdAtMs = 0 } = node;
  const { status, sinceMs = Infinity } = nodeCondition(node, 'Ready') ?? {};
  return status === 'False' && sinceMs - createdAtMs < REGISTRATION_SLACK_MS && nowMs - createdAtMs < JOINING_MS;
}
