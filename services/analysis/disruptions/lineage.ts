import { type Change, type History, HOUR_MS, isReady, type Pod, type Range, type Ref } from '../../kube/index.js';
import { rangeOf, recalled, WATCH_SKEW_MS } from './recall.js';
import { isActiveAfter, isRejected } from './signals.js';
import { turnoverAround } from './turnover.js';

export type PodIdentity = Pick<Pod, 'namespace' | 'name' | 'uid'>;

/** The changes that matter in one pod's life. */
export interface Life {
  readonly first: Change<Pod>;
  readonly bound?: Change<Pod>;
  readonly ready?: Change<Pod>;
  /** The first in which its controller no longer counts it. */
  readonly departure?: Change<Pod>;
  readonly last: Change<Pod>;
}

export function podRef({ namespace, name }: Pick<Pod, 'namespace' | 'name'>): Ref<'Pod'> {
  return { kind: 'Pod', namespace, name };
}

/** Most lives have fewer changes, and are read at once. */
const FIRST_PAGE = 24;

/** One pod's changes in a range, up to the first that `isEnough`. A long life is not read whole. */
export function changesUntil(
  history: History,
  pod: PodIdentity,
  range: Range,
  isEnough: (change: Change<Pod>, index: number) => boolean,
): Change<Pod>[] {
  for (let limit = FIRST_PAGE; ; limit *= 4) {
    const page = history.changesTo(podRef(pod), { ...range, limit });
    const own = page.filter(({ model }) => model.uid === pod.uid);
    const end = own.findIndex(isEnough);
    if (end >= 0) return own.slice(0, end + 1);
    if (page.length < limit) return own;
  }
}

/** Enough of a long life, or of one of many under a name, to tell how it began and how it ended. */
function endsOfLife(history: History, pod: PodIdentity): Change<Pod>[] {
  const last = history.lastSeen(podRef(pod), pod.uid);
  if (!last) return [];
  const upTo = last.sequence;
  const opening = (after: number): Change<Pod>[] =>
    changesUntil(history, pod, { after, upTo }, ({ model }) => isReady(model));
  const sinceCreation = opening(rangeOf(history, (last.model.createdAtMs ?? 0) - HOUR_MS).after);
  const head = sinceCreation[0] && !sinceCreation[0].before ? sinceCreation : opening(0);
  const tail = changesUntil(history, pod, { after: head.at(-1)?.sequence, upTo, newestFirst: true }, isActiveAfter);
  return [...head, ...tail.reverse()];
}

export const lifeOf: (history: History, pod: PodIdentity) => Life | undefined = recalled(
  ({ namespace, name, uid }) => `${namespace}/${name} ${uid}`,
  (history, pod) => {
    const page = history.changesTo(podRef(pod), { limit: FIRST_PAGE });
    const changes =
      page.length < FIRST_PAGE ? page.filter(({ model }) => model.uid === pod.uid) : endsOfLife(history, pod);
    const [first, last] = [changes[0], changes.at(-1)];
    if (!first || !last) return undefined;
    return {
      first,
      bound: changes.find(({ model }) => model.nodeName !== undefined),
      ready: changes.find(({ model }) => isReady(model)),
      departure: changes.find((change) => !isActiveAfter(change)),
      last,
    };
  },
);

/** A StatefulSet's pod is replaced by name, however long it was stuck. */
function namesake(history: History, life: Life, step: 1 | -1): Life | undefined {
  const { first, last } = life;
  const side = step === 1 ? { after: last.sequence } : { upTo: first.sequence - 1, newestFirst: true };
  const [neighbour] = history.changesTo(podRef(last.model), { ...side, limit: 1 });
  const other = neighbour && lifeOf(history, neighbour.model);
  const departure = (step === 1 ? life : other)?.departure;
  const wasSurplus = departure && turnoverAround(history, departure)?.surplus.has(departure.model.uid);
  return wasSurplus ? undefined : other;
}

/** The pod that its controller created in its place. Scale-downs and a Deployment's rollouts replace nothing. */
export function replacementOf(history: History, pod: PodIdentity): Life | undefined {
  const life = lifeOf(history, pod);
  if (!life?.departure) return undefined;
  if (life.last.model.owner?.kind === 'StatefulSet') return namesake(history, life, 1);
  const creation = turnoverAround(history, life.departure)?.successors.get(pod.uid);
  return creation && lifeOf(history, creation.model);
}

export function predecessorOf(history: History, pod: PodIdentity): Life | undefined {
  const life = lifeOf(history, pod);
  if (life?.last.model.owner?.kind === 'StatefulSet') return namesake(history, life, -1);
  const departure = life && turnoverAround(history, life.first)?.predecessors.get(pod.uid);
  return departure && lifeOf(history, departure.model);
}

/** An hour's turnover pairs the pods that were created in it, so each hour within reach may name another successor. */
function possibleSuccessorsOf(history: History, life: Life): Life[] {
  const { departure } = life;
  if (!departure) return [];
  const { model, timeMs } = departure;
  const timesMs = [timeMs - WATCH_SKEW_MS, timeMs, Math.min(timeMs + HOUR_MS, history.position.timeMs)];
  const creations = timesMs.map((each) => turnoverAround(history, { model, timeMs: each })?.successors.get(model.uid));
  return [namesake(history, life, 1), ...creations.map((each) => each && lifeOf(history, each.model))].filter(
    (each) => each !== undefined,
  );
}

/** Every pod whose `admittedPredecessorOf` is this one, and perhaps others. */
export function possibleHeirsOf(history: History, life: Life): Life[] {
  const heirs = new Set(possibleSuccessorsOf(history, life));
  for (const heir of heirs)
    if (isRejected(heir.last.model)) for (const next of possibleSuccessorsOf(history, heir)) heirs.add(next);
  return [...heirs];
}

type Relative = (history: History, pod: PodIdentity) => Life | undefined;

/** Takes steps until a pod that the kubelet did not reject. Each pod of a loop is walked once, whoever asks. */
function skippingRejected(next: Relative): Relative {
  const endsIn = recalled(
    () => undefined,
    () => new Map<string, Life | undefined>(),
  );
  return (history, pod) => {
    const ends = endsIn(history, undefined);
    const walked: string[] = [];
    let life = next(history, pod);
    while (life && isRejected(life.last.model)) {
      const { model } = life.last;
      walked.push(model.uid);
      life = ends.has(model.uid) ? ends.get(model.uid) : next(history, model);
      ends.set(model.uid, undefined);
    }
    for (const uid of walked) ends.set(uid, life);
    return life;
  };
}

export const admittedReplacementOf: Relative = skippingRejected(replacementOf);
export const admittedPredecessorOf: Relative = skippingRejected(predecessorOf);
