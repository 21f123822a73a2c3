import {
  type Change,
  type Controller,
  isActive,
  isController,
  keyOf,
  matches,
  type Pod,
  type PortId,
  podsMatching,
  type Ref,
  refOf,
  replicaGroupOf,
  type Service,
  selecting,
} from '../../../kube/index.js';
import { declares, endpointsOf } from '../../diagnosis/endpoints.js';
import { workloadsSelected } from '../../diagnosis/selection.js';
import { hasBeenReady } from '../../health/container-faults.js';
import { isBatch } from '../../rules/concentration.js';
import { wantsPods } from '../../spread/index.js';
import { workloadOfGroup } from '../../words.js';
import type { PodChange } from '../changes.js';
import { diagnosed } from '../diagnosed.js';
import type { Draft, Facts } from '../draft.js';
import type { Examination } from '../examination.js';
import type { Case, Description, Lead, Rule } from '../rule.js';
import { after, rising } from '../stages.js';
import { groupResizedBy } from '../standing.js';

type EndpointFacts = Facts & {
  readonly hadEndpoints?: true;
  /** The replica group that served it last. */
  readonly server?: Ref;
  /** A port that its pods declared, until the change that began this. */
  readonly lostPort?: PortId;
  readonly isIdle?: true;
};

/** A pod that served it before the change that is being examined, and the Service as it was then. */
interface Before {
  readonly pod: Pod;
  readonly service: Service;
}

const KIND = 'NO_ENDPOINTS';

function isDeclared(service: Service, target: PortId, { state }: Examination): boolean {
  return (
    endpointsOf(state, service).where(({ spec }) => declares(spec, target), { name: `declares ${target}` }).size > 0
  );
}

/** A port that led somewhere before. A number that was never declared may be served all the same. */
function lostPortOf(
  service: Service,
  before: Before | undefined,
  previous: EndpointFacts | undefined,
  exam: Examination,
): PortId | undefined {
  const { ports = [] } = service;
  const wasServed = ({ name, port }: (typeof ports)[number]): boolean =>
    before?.service.ports?.some(
      (old) => (old.port === port || old.name === name) && declares(before.pod.spec, old.target),
    ) ?? false;
  const isKnownLost = (target: PortId): boolean =>
    previous?.lostPort !== undefined && (target === previous.lostPort || typeof target === 'string');
  return ports.find((each) => (wasServed(each) || isKnownLost(each.target)) && !isDeclared(service, each.target, exam))
    ?.target;
}

function draftOf(
  ref: Ref,
  before: Before | undefined,
  listed: boolean,
  exam: Examination,
): Draft<EndpointFacts> | undefined {
  const { state, thresholds, nowMs } = exam;
  const { namespace = '' } = ref;
  const service = state.get('Service', namespace, ref.name);
  const isLeaving = service?.deletionDueMs ?? state.get('Namespace', undefined, namespace)?.deletionDueMs;
  if (!service?.selector || service.externalName || isLeaving || !state.covers('Pod')) return undefined;
  const previous = exam.held<EndpointFacts>(KIND, ref);
  const hasPods = endpointsOf(state, service).size > 0;
  const lostPort = lostPortOf(service, before, previous?.facts, exam);
  const leadsNowhere = service.ports?.every(
    ({ target }) => typeof target === 'string' && !isDeclared(service, target, exam),
  );
  if (hasPods && lostPort === undefined && !leadsNowhere) return undefined;

  const workloads = hasPods ? [] : workloadsSelected(state, namespace, service.selector);
  const isIdle =
    (workloads.length > 0 && !workloads.some((each) => each.kind === 'Pod' || wantsPods(state, each))) || undefined;
  const served = listed
    ? podsMatching(state, namespace, service.selector).where(isActive).where(hasBeenReady).size > 0 && !hasPods
    : false;
  const hadEndpoints = previous?.facts.hadEndpoints ?? (before !== undefined || served || undefined);
  const group = before && replicaGroupOf(state, before.pod);
  const server = previous?.facts.server ?? (group && refOf(group));
  const sinceMs = previous && previous.facts.isIdle === isIdle ? previous.facts.sinceMs : nowMs;
  const facts = { sinceMs, hadEndpoints, server, lostPort, isIdle };
  const tags = server && [keyOf(server)];
  if (isIdle) return { stages: [], tags, facts };
  // Where its pods are down, their own finding pages first. Where they run and are not reached, nothing else will.
  const isMisrouted = hasPods || (workloads.length === 0 && server !== undefined && wantsPods(state, server));
  const stages = hadEndpoints
    ? rising({
        WARNING: after(sinceMs, thresholds.stalledSeconds),
        CRITICAL: isMisrouted && after(sinceMs, thresholds.blipSeconds),
      })
    : rising({ INFO: (hasPods || workloads.length === 0) && exam.shownFrom(sinceMs, listed, previous) });
  return { stages, tags, facts };
}

function serves(pod: Pod): boolean {
  return pod.readyCondition && isActive(pod);
}

function onPod(change: PodChange, exam: Examination): void {
  const { pod, was, listed, relabelled } = change;
  if (!change.flips(serves) && !change.flips(isActive) && !relabelled) return;
  for (const service of selecting(exam.state, 'Service', pod.namespace, [pod.labels, was?.labels ?? pod.labels])) {
    // A run is meant to end, and to leave its Service empty.
    const hasServed = was && serves(was) && !isBatch(was) && matches(service.selector, was.labels);
    const before = hasServed ? { pod: was, service } : undefined;
    if (before || exam.held(KIND, service)) exam.review(KIND, service, () => draftOf(service, before, listed, exam));
  }
}

function onOther(change: Change, exam: Examination): void {
  const { model, listed } = change;
  if (model.kind === 'Service') {
    const service = exam.held(KIND, model) ? undefined : (change.before as Service | undefined);
    const pod = service && endpointsOf(exam.state, service).least(firstByName);
    exam.review(KIND, model, () => draftOf(model, pod && service && { pod, service }, listed, exam));
  } else if (isController(model) && model.template && groupResizedBy(change, exam.state)) {
    const labelSets = [model, change.before as Controller | undefined].flatMap((each) =>
      each?.template ? [each.template.labels] : [],
    );
    const selected = selecting(exam.state, 'Service', model.namespace, labelSets).filter((each) =>
      exam.held(KIND, each),
    );
    const served = exam.allHeld(KIND, keyOf(replicaGroupOf(exam.state, model) ?? model)).map(({ subject }) => subject);
    for (const service of [...selected, ...served])
      exam.review(KIND, service, () => draftOf(service, undefined, listed, exam));
  }
}

function firstByName(): number {
  return 0;
}

function describe(held: Case<EndpointFacts>): Description {
  const { state, subject, facts } = held;
  const words = diagnosed(held);
  const selector = state.get('Service', subject.namespace, subject.name)?.selector ?? [];
  const groups = [
    ...workloadsSelected(state, subject.namespace ?? '', selector),
    ...(facts.server ? [facts.server] : []),
  ];
  return {
    ...words,
    affected: groups.filter(({ kind }) => kind !== 'Pod').map((group) => workloadOfGroup(state, group)),
    caveats: [
      ...(words.caveats ?? []),
      ...(facts.hadEndpoints ? [] : ['The twin has never seen it with endpoints, so it may be unused.']),
    ],
    leads: [...groups.map((group): Lead => ['OUTAGE', group]), ...(words.leads ?? [])],
  };
}

export const noEndpoints: Rule<EndpointFacts> = {
  kind: KIND,
  title: (name) => `Service ${name} with no endpoints`,
  isSymptom: true,
  effect: 'Its Service reaches no pod',
  fades: true,
  onPod,
  onOther,
  describe,
};
