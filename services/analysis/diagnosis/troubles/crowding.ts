import {
  crossesNamespaces,
  formatSelector,
  isActive,
  keyOf,
  matches,
  type Node,
  type Pod,
  podsMatching,
  type Ref,
  replicaGroupOf,
  resolveCount,
  sameRef,
  termSelects,
} from '../../../kube/index.js';
import { recalled } from '../../disruptions/recall.js';
import { kubectl, titleOf } from '../../words.js';
import { type Assessment, assessed, type Concern, type Obstacle } from '../assessment.js';
import type { Inquiry } from '../inquiry.js';
import { absenceOfPods } from '../selection.js';
import { amountText } from './needs.js';
import type { NodeSurvey } from './node-survey.js';

const MOST_NEIGHBOURS = 3;

/** The pods on some nodes. */
interface Residents {
  readonly all: readonly Pod[];
  /** Only these can clash with a pod that repels none itself. */
  readonly exclusive: readonly Pod[];
  /** Those that request most of a resource first, and among equals the newest. */
  byRequestOf(resource: string): readonly Pod[];
}

function requestOf({ spec }: Pod, resource: string): number {
  return spec.requests[resource] ?? 0;
}

/** Most pods that wait are told about the same nodes. */
const residentsOf = recalled(
  (nodes: readonly Node[]) => nodes.map(({ name }) => name).join(),
  ({ state }, nodes): Residents => {
    const all = nodes.flatMap(({ name }) => state.unfinishedPodsOn(name));
    const sorted = new Map<string, readonly Pod[]>();
    return {
      all,
      exclusive: all.filter(({ spec }) => spec.hostPorts || spec.requiredAntiAffinity),
      byRequestOf(resource: string): readonly Pod[] {
        const largestFirst = (a: Pod, b: Pod): number =>
          requestOf(b, resource) - requestOf(a, resource) || (b.createdAtMs ?? 0) - (a.createdAtMs ?? 0);
        const pods = sorted.get(resource) ?? all.toSorted(largestFirst);
        sorted.set(resource, pods);
        return pods;
      },
    };
  },
);

function sharesPort(a: Pod, b: Pod): boolean {
  return a.spec.hostPorts?.some(({ port }) => b.spec.hostPorts?.some((other) => other.port === port)) ?? false;
}

function clashes(pod: Pod, other: Pod, { state }: Inquiry): boolean {
  const repels = (a: Pod, b: Pod): boolean =>
    a.spec.requiredAntiAffinity?.some((term) => termSelects(state, term, a.namespace, b)) ?? false;
  return sharesPort(pod, other) || repels(pod, other) || repels(other, pod);
}

function neighbourConcerns(pod: Pod, neighbours: readonly Pod[], reason: string, { state }: Inquiry): Concern[] {
  const own = replicaGroupOf(state, pod);
  const groups = new Map<string, Ref>();
  for (const neighbour of neighbours) {
    const group = replicaGroupOf(state, neighbour) ?? neighbour;
    if (!sameRef(group, own)) groups.set(keyOf(group), group);
    if (groups.size === MOST_NEIGHBOURS) break;
  }
  return [...groups.values()].map((subject) => ({
    subject,
    tie: 'TOUCHES',
    reason,
    fields:
      /replicas$|resources|[aA]ffinity|nodeSelector|tolerations|priorityClassName|ports|template\.metadata\.labels/,
    fits: ({ type }) => type !== 'DELETED',
  }));
}

/** A rollout that may take no old pod down before a new one is ready, while the old ones keep the new one out. */
function deadlock(pod: Pod, inTheWay: readonly Pod[], { state }: Inquiry): Assessment | undefined {
  const group = replicaGroupOf(state, pod);
  const deployment = group?.kind === 'Deployment' ? state.controller(group) : undefined;
  const old = inTheWay.filter(
    (each) => each.owner?.name !== pod.owner?.name && sameRef(replicaGroupOf(state, each), group),
  );
  if (
    !deployment ||
    old.length === 0 ||
    resolveCount(deployment.maxUnavailable ?? 1, deployment.desired ?? 0, Math.floor) > 0
  )
    return undefined;
  return assessed(
    deployment,
    'FAILING',
    'its own old pods are in the way, and its rollout may stop none of them before a new one is ready',
    {
      remedy: `Allow maxUnavailable: ${kubectl('patch deployment', deployment, `-p '{"spec":{"strategy":{"rollingUpdate":{"maxUnavailable":1}}}}'`)}. Risk: one pod fewer serves during a rollout.`,
    },
  );
}

/** The scheduler counts the nodes where another pod is in the way, and does not name it. */
function rivalry(pod: Pod, rivals: readonly Pod[], { state }: Inquiry): Assessment | undefined {
  const rival = rivals.find((each) => !sameRef(replicaGroupOf(state, each), replicaGroupOf(state, pod)));
  if (!rival) return undefined;
  const how = sharesPort(pod, rival) ? 'has the same host port' : 'may not share a node or zone with it';
  return assessed(rival, 'FAILING', `${titleOf(rival)} on ${rival.nodeName} ${how}`);
}

function missingCompanion(pod: Pod, inquiry: Inquiry): Assessment | undefined {
  const lonely = pod.spec.requiredAffinity?.find(
    (term) =>
      !crossesNamespaces(term) &&
      !matches(term.selector, pod.labels) &&
      podsMatching(inquiry.state, pod.namespace, term.selector).where(isActive).size === 0,
  );
  if (!lonely?.selector) return undefined;
  return assessed(
    pod,
    'FAILING',
    `it must run beside a pod with ${formatSelector(lonely.selector)}, and there is none`,
    {
      remedy: 'Start such a pod, or correct its pod affinity.',
      ...absenceOfPods(pod.namespace, lonely.selector, inquiry),
    },
  );
}

/** Nodes are open to it, and the pods on them are the obstacle. */
export function crowding(pod: Pod, { someOpen, openCount }: NodeSurvey, message: string, inquiry: Inquiry): Obstacle {
  const residents = residentsOf(inquiry.history, someOpen);
  const lacking = /Insufficient ([\w./-]*\w)/.exec(message)?.[1];
  const mayClash = pod.spec.requiredAntiAffinity ? residents.all : residents.exclusive;
  const rivals = mayClash.filter((each) => clashes(pod, each, inquiry));
  const isFull = lacking !== undefined || message.includes('Too many pods');
  if (!isFull || rivals.length >= openCount)
    return {
      topic: 'COMPANY',
      cause: missingCompanion(pod, inquiry) ?? deadlock(pod, rivals, inquiry) ?? rivalry(pod, rivals, inquiry),
      concerns: neighbourConcerns(pod, rivals, 'Its pods keep this one off their nodes.', inquiry),
      remedy: 'Its own rules need another node or zone: add one, or loosen them.',
    };
  const takers = residents.byRequestOf(lacking ?? '');
  return {
    topic: 'ROOM',
    concerns: neighbourConcerns(pod, takers, 'Its pods take room on the nodes that this one may use.', inquiry),
    remedy: lacking
      ? `Add a node with free ${lacking}, or lower its request of ${amountText(lacking, requestOf(pod, lacking))}. If an autoscaler should have added one, read its events.`
      : 'Add a node: those that it may use hold all the pods they can.',
  };
}
