import {
  type Change,
  type ClusterState,
  type Controller,
  type History,
  HOUR_MS,
  impliedOwner,
  isControllerKind,
  MINUTE_MS,
  matches,
  ownerRef,
  type Pod,
  type Position,
  type Range,
  type Ref,
  sameRef,
  scopes,
} from '../../kube/index.js';
import { historyAt } from '../disruptions/index.js';
import type { ResolvedGroup } from './pod-group.js';

/** A change to a pod that was or is in a group. */
export interface MemberChange {
  readonly change: Change<Pod>;
  /** Whether the pod is in the group afterwards. */
  readonly member: boolean;
}

/** An operator's resource, its Deployment, its ReplicaSet. */
const DEEPEST_NESTING = 3;
const LONGEST_STRETCH_MS = 6 * HOUR_MS;

/** The subject and every controller that was beneath it in the range. */
function ownersIn(history: History, subject: Ref, after: number): Ref[] {
  const owners: Ref[] = [subject];
  let level: readonly Ref[] = owners;
  for (let depth = 0; depth < DEEPEST_NESTING && level.length > 0; depth++) {
    level = level
      .filter(({ kind }) => kind !== 'ReplicaSet')
      .flatMap((parent) =>
        history.lastSeenIn<Controller>(scopes.controllersOwnedBy(parent), after).map(({ model }) => model),
      );
    for (const owner of level) owners.push(owner);
  }
  return owners;
}

/** The changes to a group's pods in a range, in order. */
export function memberChangesIn(
  history: History,
  group: ResolvedGroup,
  range: Required<Pick<Range, 'after' | 'upTo'>>,
): MemberChange[] {
  const { subject, selector, namespace } = group;
  const owners = selector ? [] : ownersIn(history.at(range.upTo), subject, range.after);
  const ownerNames = new Set(owners.map(({ kind, name }) => `${kind}/${name}`));
  const belongs = (pod: Pod): boolean => {
    if (selector) return matches(selector, pod.labels);
    const implied = impliedOwner(pod);
    return (
      ownerNames.has(`${pod.owner?.kind}/${pod.owner?.name}`) ||
      sameRef(implied && ownerRef(implied, namespace), subject)
    );
  };
  const wanted = selector ? [scopes.kind('Pod', namespace)] : owners.map((owner) => scopes.podsOwnedBy(owner));
  return history
    .changesIn(wanted, range)
    .filter(({ model, before }) => belongs(model) || (before !== undefined && belongs(before)))
    .map((change) => ({ change, member: change.type !== 'DELETED' && belongs(change.model) }));
}

/** The log after a position in growing stretches, so that a reader who stops soon after `neededToMs` has read little. */
export function* stretchesAfter(
  history: History,
  from: Position,
  neededToMs: number = from.timeMs,
): Generator<{ after: number; upTo: number }> {
  let { sequence: after, timeMs } = from;
  let lengthMs = Math.min(Math.max(neededToMs - timeMs, 0) + 10 * MINUTE_MS, LONGEST_STRETCH_MS);
  while (after < history.position.sequence) {
    timeMs += lengthMs;
    const upTo = history.positionAt(timeMs)?.sequence ?? after;
    if (upTo > after) yield { after, upTo };
    after = upTo;
    lengthMs = Math.min(lengthMs * 2, LONGEST_STRETCH_MS);
  }
}

/** The history at `since` if `isClear` holds there, or else at some earlier position where it does, or at the start. */
export function rewoundUntil(history: History, since: number, isClear: (state: ClusterState) => boolean): History {
  let then = history.at(since);
  for (let backMs = MINUTE_MS; then.position.sequence > history.start.sequence && !isClear(then.state); backMs *= 2)
    then = historyAt(history, then.position.timeMs - backMs);
  return then;
}

export function subjectChanges(history: History, { subject }: ResolvedGroup, range: Range): Change<Controller>[] {
  const { kind } = subject;
  return isControllerKind(kind) ? history.changesTo({ ...subject, kind }, range) : [];
}
