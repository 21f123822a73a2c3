import { countOf, formatDuration, groupBy, type Pod, qualifiedName } from '../../kube/index.js';
import type { EvictionCascade } from '../cascades/index.js';
import { isPressure } from '../disruptions/index.js';
import type { Dossier } from './dossier.js';
import { agreeing, type Factor, type FactorFinder } from './factor.js';
import { namesOf } from './labels.js';
import { groupOfVictim } from './stories.js';

type CascadeFactor = (dossier: Dossier, cascade: EvictionCascade) => Factor[];

function workloadOfCulprit({ history }: Dossier, { evictions }: EvictionCascade, pod: Pod): string {
  return qualifiedName(groupOfVictim(history, { pod, sequence: evictions[0]?.sequence ?? 0 }));
}

const unlimitedCulprit: CascadeFactor = (dossier, cascade) => {
  const { culprit, cause } = cascade;
  if (!culprit || (cause !== 'MEMORY_PRESSURE' && cause !== 'DISK_PRESSURE')) return [];
  const resource = cause === 'MEMORY_PRESSURE' ? 'memory' : 'ephemeral-storage';
  const name = workloadOfCulprit(dossier, cascade, culprit);
  const { containers, podLimits } = culprit.spec;
  if (podLimits?.[resource] || containers.every(({ role, limits }) => role === 'init' || limits[resource]))
    return [
      {
        prevention: `Bring the ${resource} request and limit of ${name} together: the scheduler counts the request, and the limit let it take more than the node had free.`,
      },
    ];
  return [
    {
      cause: `${name} has no ${resource} limit, so nothing stopped that pod before the node ran short.`,
      prevention: `Give ${name} a limit on ${resource}: only its own pod would then have been stopped. And find out why it took so much.`,
    },
  ];
};

const innocentVictims: CascadeFactor = ({ history }, { culprit, evictions, cause }) => {
  const needless = evictions.filter((eviction) => eviction.needless);
  if (!culprit || needless.length === 0) return [];
  const names = namesOf(
    needless.map((eviction) => groupOfVictim(history, eviction)),
    4,
  );
  const { priority } = culprit.spec;
  const isOutranked = needless.every(({ pod }) => pod.spec.priority < priority);
  const worse = isOutranked
    ? `The culprit's priority of ${priority} shielded it. Among pods above their requests the kubelet evicts the lowest priority first, whatever its size, so it took ${names}.`
    : `The kubelet took ${names}, although evicting the culprit would have been enough. It ranks pods by their use above requests and by priority, not by growth.`;
  const exposed = needless.filter(
    ({ pod, memoryBytes = 0 }) => cause === 'MEMORY_PRESSURE' && memoryBytes > (pod.spec.requests.memory ?? 0),
  );
  const advice = `Request the memory that ${namesOf(
    exposed.map((eviction) => groupOfVictim(history, eviction)),
    4,
  )} really ${agreeing(exposed, 'uses', 'use')}: a pod within its request is evicted last.`;
  return [{ worse, prevention: exposed.length > 0 ? advice : undefined }];
};

const unknownCulprit: CascadeFactor = ({ history }, { culprit, cause }) => {
  if (culprit || !isPressure(cause)) return [];
  if (cause === 'PID_PRESSURE')
    return [{ prevention: "Set the kubelet's podPidsLimit, so that one pod cannot use up the node's process ids." }];
  if (cause === 'DISK_PRESSURE')
    return [
      {
        prevention:
          'Set ephemeral-storage limits on pods and sizeLimit on emptyDir volumes, and check that images and logs are cleaned up.',
      },
    ];
  const metrics = history.state.covers('PodMetrics')
    ? ''
    : ' With metrics-server installed, the next culprit will be named.';
  return [
    {
      prevention: `Set memory limits on the node's pods, and reserve memory for the system in the kubelet's configuration.${metrics}`,
    },
  ];
};

const slowFailover: CascadeFactor = ({ history }, { cause, episodes: [{ spell, losses, nodeName }] }) => {
  if (cause !== 'NODE_LOST' || spell?.fromMs === undefined) return [];
  const heardMs = history.at(spell.from.sequence).state.get('NodeSilence', undefined, nodeName)?.lastHeardMs;
  const waitMs = losses[0].timeMs - spell.fromMs;
  const factors: Factor[] = [];
  if (heardMs !== undefined)
    factors.push({
      worse: `Kubernetes noticed the loss ${formatDuration(spell.fromMs - heardMs)} after the last heartbeat. Until then it showed the pods as ready, and Services kept them as endpoints.`,
    });
  if (waitMs >= 10_000) {
    const isTolerating = losses[0].signal === 'TAINT';
    const why = isTolerating ? ', because they tolerate an unreachable node for that long' : '';
    factors.push({
      worse: `The pods were evicted ${formatDuration(waitMs)} after the node was marked not ready${why}. Nothing replaced them before then.`,
      prevention:
        isTolerating && waitMs > 60_000
          ? 'Give pods that must fail over fast a shorter tolerationSeconds for node.kubernetes.io/unreachable and not-ready.'
          : undefined,
    });
  }
  return factors;
};

const noRoom: CascadeFactor = (dossier, cascade) => {
  const { evictions, cause, culprit } = cascade;
  const chains = groupBy(
    evictions.filter(({ causedBy }) => causedBy),
    ({ causedBy }) => causedBy,
  );
  const factors = [...chains].slice(0, 3).map(([source, displaced]): Factor => {
    const [{ nodeName, cause: how }] = displaced;
    const victims = `${countOf(displaced.length, 'pod')} of ${namesOf(displaced.map((each) => groupOfVictim(dossier.history, each)))}`;
    const deed =
      how === 'PREEMPTION'
        ? `fitted nowhere either, and preempted ${victims} on ${nodeName}`
        : `put ${nodeName} under pressure, which evicted ${victims}`;
    return { worse: `The replacement for ${source && qualifiedName(source.pod)} ${deed}.` };
  });
  if (cause !== 'PREEMPTION' && !evictions.some((each) => each.cause === 'PREEMPTION')) return factors;
  const waiter = culprit ? workloadOfCulprit(dossier, cascade, culprit) : 'pods of high priority';
  return [
    ...factors,
    {
      prevention: `Keep room for ${waiter}, or let an autoscaler add it. Where waiting is better than displacing others, use a PriorityClass with preemptionPolicy: Never.`,
    },
  ];
};

/** A loop of rejections has a finding, which says what drives it. */
const strayRejections: FactorFinder = (_, { blows, findings }) => {
  const count = blows.reduce(
    (sum, { cause, rejectedAdmissions }) => sum + (isPressure(cause) ? rejectedAdmissions : 0),
    0,
  );
  if (count === 0 || findings.some(({ kind }) => kind === 'ADMISSION_LOOP')) return [];
  return [
    {
      worse: `${countOf(count, 'new pod was', 'new pods were')} sent to the node while it was under pressure, and rejected. A kubelet refuses pods some seconds before its node is tainted.`,
    },
  ];
};

const FINDERS: readonly CascadeFactor[] = [unlimitedCulprit, innocentVictims, unknownCulprit, slowFailover, noRoom];

export const cascadeFactors: FactorFinder = (dossier, story) => [
  ...story.blows.slice(0, 3).flatMap((cascade) => FINDERS.flatMap((find) => find(dossier, cascade))),
  ...strayRejections(dossier, story),
];
