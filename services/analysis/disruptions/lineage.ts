import { type Change, type History, isReady, type Pod, type Ref } from '../../kube/index.js';
import { recalled } from './recall.js';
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

/** The lives of all pods that bore a name, oldest first. */
const livesNamed = recalled(
  ({ namespace, name }: PodIdentity) => `${namespace}/${name}`,
  (history, pod): Life[] => {
    const lives = new Map<string, Life>();
    for (const change of history.changesTo(podRef(pod))) {
      const { model } = change;
      const life = lives.get(model.uid);
      lives.set(model.uid, {
        first: life?.first ?? change,
        bound: life?.bound ?? (model.nodeName === undefined ? undefined : change),
        ready: life?.ready ?? (isReady(model) ? change : undefined),
        departure: life?.departure ?? (isActiveAfter(change) ? undefined : change),
        last: change,
      });
    }
    return [...lives.values()];
  },
);

export function lifeOf(history: History, pod: PodIdentity): Life | undefined {
  return livesNamed(history, pod).find(({ last }) => last.model.uid === pod.uid);
}

/** A StatefulSet's pod is replaced by name, however long it was stuck. */
function namesake(history: History, life: Life, step: 1 | -1): Life | undefined {
  const lives = livesNamed(history, life.last.model);
  const other = lives[lives.indexOf(life) + step];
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
