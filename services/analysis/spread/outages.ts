import {
  type Change,
  type ClusterState,
  countOf,
  type Evidence,
  evidenceOf,
  formatDuration,
  gapCaveats,
  type History,
  HOUR_MS,
  isControllerKind,
  isMinorKind,
  keyOf,
  type Pod,
  type Position,
  partitionPoint,
  type Ref,
  replicaGroupOf,
  uniqueRefs,
} from '../../kube/index.js';
import { controllerChanges, departureOf, historyAt, hourOf, isResize, lifeOf, recalled } from '../disruptions/index.js';
import { isBatch } from '../rules/concentration.js';
import { memberChangesIn, rewoundUntil, stretchesAfter } from './group-replay.js';
import { describePhases, type Outage, phasesOf, serves, wantsPods } from './outage.js';
import { groupName, podsOfGroup, type ResolvedGroup, workloadGroup } from './pod-group.js';

/** A time without a ready pod, whether or not anything wanted one. */
interface Lapse {
  readonly onset: Change<Pod>;
  /** The controllers of the pods that it had. */
  readonly owners: readonly Ref[];
  /** When each pod that came during it was created. */
  readonly creationsMs: number[];
  readonly end?: Change<Pod>;
}

/** Scaling to zero and deleting take a moment to reach every object. */
const MEANT_WITHIN_MS = 5000;

function ownersOf(state: ClusterState, pods: Iterable<Pod>): Ref[] {
  const kept = [...pods].filter((pod) => pod.owner && !isBatch(pod));
  return uniqueRefs(kept.flatMap((pod) => replicaGroupOf(state, pod) ?? []));
}

function anyWantsPods(state: ClusterState, owners: readonly Ref[]): boolean {
  return owners.some((owner) => wantsPods(state, owner));
}

function* lapsesOf(history: History, group: ResolvedGroup, from: History, begunByMs: number): Generator<Lapse> {
  const pods = new Map(podsOfGroup(from.state, group).map((pod) => [pod.uid, pod]));
  const ready = new Set([...pods.values()].filter(serves).map(({ uid }) => uid));
  let open: Lapse | undefined;
  for (const range of stretchesAfter(history, from.position, begunByMs)) {
    for (const { change, member } of memberChangesIn(history, group, range)) {
      const { model } = change;
      if (!open && change.timeMs > begunByMs) return;
      if (member && !change.before) open?.creationsMs.push(change.timeMs);
      pods.set(model.uid, model);
      if (member && serves(model)) {
        ready.add(model.uid);
        if (open) yield { ...open, end: change };
        open = undefined;
      } else if (ready.delete(model.uid) && ready.size === 0) {
        const owners = ownersOf(history.at(change.sequence - 1).state, pods.values());
        open = { onset: change, owners, creationsMs: [] };
      }
      if (!member) pods.delete(model.uid);
    }
    if (!open && history.at(range.upTo).position.timeMs > begunByMs) return;
  }
  if (open) yield open;
}

/** The first position of a lapse at which nothing wanted a pod any more. */
function abandonment(history: History, { onset, owners, end }: Lapse): Position | undefined {
  const toMs = end?.timeMs ?? Infinity;
  const grace = historyAt(history, onset.timeMs + MEANT_WITHIN_MS).position;
  const isRecorded = owners.every(({ kind }) => isControllerKind(kind) && history.state.covers(kind));
  const turns: Position[] = isRecorded
    ? [onset, ...owners.flatMap((owner) => controllerChanges(history, owner, onset.timeMs, toMs).filter(isResize))]
    : [grace, history.position].filter(({ timeMs }) => timeMs - onset.timeMs > MEANT_WITHIN_MS / 2);
  return turns
    .filter(({ sequence }) => sequence >= onset.sequence && sequence < (end?.sequence ?? Infinity))
    .sort((a, b) => a.sequence - b.sequence)
    .find(({ sequence }) => !anyWantsPods(history.at(sequence).state, owners));
}

/** A list comes in the order of names, so within one a group can seem to have no ready pod. */
function isArtefact({ onset, end }: Lapse, history: History): boolean {
  if (!onset.listed || !end?.listed) return false;
  const between = history
    .coverage()
    .gaps.some(({ fromMs, kinds }) => fromMs >= onset.timeMs && fromMs < end.timeMs && !kinds.every(isMinorKind));
  return !between && end.timeMs - onset.timeMs <= MEANT_WITHIN_MS;
}

/** A dead node's pods stay ready until the control plane notices. */
function silenceCaveats(history: History, { model, sequence, timeMs }: Change<Pod>): string[] {
  const silence = history.at(sequence).state.get('NodeSilence', undefined, model.nodeName ?? '');
  if (!silence) return [];
  const earlier = formatDuration(timeMs - silence.lastHeardMs);
  return [
    `${silence.name} was last heard ${earlier} before its pods were marked not ready: the outage may have begun that much earlier.`,
  ];
}

function outageOf(history: History, group: ResolvedGroup, lapse: Lapse): Outage | undefined {
  const { onset, owners } = lapse;
  if (owners.length === 0 || isArtefact(lapse, history)) return undefined;
  const abandoned = abandonment(history, lapse);
  if (abandoned && abandoned.timeMs - onset.timeMs <= MEANT_WITHIN_MS) return undefined;
  const end = abandoned ? undefined : lapse.end;
  const toMs = (abandoned ?? end)?.timeMs;
  const durationMs = (toMs ?? history.position.timeMs) - onset.timeMs;
  const { cause, summary: why } = departureOf(history, onset);
  const life = end && lifeOf(history, end.model);
  const phases = end && life && phasesOf(onset.timeMs, life, end.timeMs);
  const evidence: Evidence[] = [evidenceOf(onset.model, `The last ready pod: ${why}`)];
  if (end) evidence.push(evidenceOf(end.model, `Ready on ${end.model.nodeName}`));
  const length = `${toMs === undefined ? 'has had' : 'had'} no ready pod for ${formatDuration(durationMs)}`;
  const failedReplacements = lapse.creationsMs.filter((ms) => life && ms < life.first.timeMs - MEANT_WITHIN_MS).length;
  const ending = abandoned ? ' It did not recover: it was scaled to zero or deleted.' : '';
  const next =
    failedReplacements > 0
      ? `${countOf(failedReplacements, 'replacement')} did not become ready. A later one`
      : 'The next';
  const spent =
    phases && durationMs > 0 && end.model.uid !== onset.model.uid
      ? ` ${next} took ${describePhases(failedReplacements > 0 ? { ...phases, uncreatedSeconds: 0 } : phases)}.`
      : '';
  return {
    subject:
      group.subject.kind === 'Namespace' && group.selector?.length && owners.length === 1
        ? (owners[0] as Ref)
        : group.subject,
    fromMs: onset.timeMs,
    toMs,
    seconds: durationMs / 1000,
    abandoned: abandoned !== undefined,
    failedReplacements,
    phases,
    cause,
    summary: `${groupName(group)} ${length}: its last one was ${why}.${spent}${ending}`,
    onset: { sequence: onset.sequence, timeMs: onset.timeMs },
    lastPod: onset.model,
    evidence,
    caveats: [...silenceCaveats(history, onset), ...gapCaveats(history, onset.timeMs - 1, toMs ?? Infinity, ['Pod'])],
  };
}

const lapsesBegunInHour = recalled(
  ({ workload, hour }: { workload: Ref; hour: number }) => `${hour} ${keyOf(workload)}`,
  (history, { workload, hour }): Lapse[] => {
    const lastMs = (hour + 1) * HOUR_MS - 1;
    const lapses = lapsesOf(history, workloadGroup(workload), historyAt(history, lastMs - HOUR_MS), lastMs);
    return [...lapses].filter(({ onset }) => hourOf(onset.timeMs) === hour);
  },
);

/** A workload's outages that began between two times, oldest first. Questions about one hour share a replay. */
export function outagesBegunIn(history: History, workload: Ref, fromMs: number, toMs: number): Outage[] {
  const outages: Outage[] = [];
  for (let hour = hourOf(Math.max(fromMs, history.start.timeMs)); hour <= hourOf(toMs); hour++) {
    const lapses = lapsesBegunInHour(history, { workload, hour });
    const begun = lapses.slice(
      partitionPoint(lapses, ({ onset }) => onset.timeMs < fromMs),
      partitionPoint(lapses, ({ onset }) => onset.timeMs <= toMs),
    );
    outages.push(...begun.flatMap((lapse) => outageOf(history, workloadGroup(workload), lapse) ?? []));
  }
  return outages;
}

/** Those that lasted to the sequence `since` or later and began by `begunByMs`, oldest first. */
export function outagesOf(
  history: History,
  group: ResolvedGroup,
  since: number = 0,
  begunByMs: number = Infinity,
): Outage[] {
  const sinceMs = history.at(since).position.timeMs;
  const from = rewoundUntil(history, since, (state) => {
    const pods = podsOfGroup(state, group);
    return pods.some(serves) || !anyWantsPods(state, group.selector ? ownersOf(state, pods) : [group.subject]);
  });
  return [...lapsesOf(history, group, from, begunByMs)]
    .filter(({ onset, end }) => onset.timeMs <= begunByMs && (end?.timeMs ?? Infinity) >= sinceMs)
    .flatMap((lapse) => outageOf(history, group, lapse) ?? [])
    .filter(({ toMs = Infinity }) => toMs >= sinceMs);
}
