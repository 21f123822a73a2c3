import {
  type Change,
  CORDON_TAINT,
  countOf,
  formatBytes,
  formatSelector,
  isActive,
  isFinished,
  isTolerated,
  labelValue,
  listOf,
  matches,
  matchesNodeTerm,
  type Node,
  type Pod,
  podsMatching,
  type Ref,
  repellingTaint,
  replicaGroupOf,
  resolveCount,
  sameRef,
  selectsNode,
  termSelects,
  uniqueRefs,
} from '../../../kube/index.js';
import { kubectl, plural, titleOf } from '../../words.js';
import { type Assessment, assessed, type Concern, isBroken, type Trouble } from '../assessment.js';
import type { Inquiry } from '../inquiry.js';
import { absenceOfPods } from '../selection.js';

type Obstacle = Pick<Trouble, 'topic' | 'cause' | 'concerns' | 'remedy'>;

const MOST_NODES_SEARCHED = 30;
const MOST_NEIGHBOURS = 3;

/** Whether it is the right kind of node for the pod: by labels, topology and the place of its volumes. */
function suits(pod: Pod, node: Node, { state }: Inquiry): boolean {
  const { spreadConstraints = [], claimNames = [] } = pod.spec;
  const reaches = (claimName: string): boolean => {
    const { volumeName = '' } = state.get('PersistentVolumeClaim', pod.namespace, claimName) ?? {};
    return (
      state.get('PersistentVolume', undefined, volumeName)?.nodeTerms?.some((term) => matchesNodeTerm(term, node)) ??
      true
    );
  };
  return (
    selectsNode(pod.spec, node) &&
    spreadConstraints.every(
      ({ required, topologyKey }) => !required || labelValue(node.labels, topologyKey) !== undefined,
    ) &&
    claimNames.every(reaches)
  );
}

function isOpenTo({ spec }: Pod, node: Node): boolean {
  return !repellingTaint(spec, node) && (!node.cordoned || isTolerated(spec, CORDON_TAINT));
}

function isBigEnough({ spec }: Pod, { allocatable }: Node): boolean {
  return Object.entries(spec.requests).every(([resource, amount = 0]) => amount <= (allocatable[resource] ?? 0));
}

/** The edits that took a node away from this pod, whichever field they changed. */
function lostNodeConcerns(pod: Pod, inquiry: Inquiry): Concern[] {
  const couldTake = (node: Node): boolean => suits(pod, node, inquiry) && isOpenTo(pod, node) && isBigEnough(pod, node);
  const fits = (change: Change): boolean => {
    const { type, model, before = model } = change as Change<Node>;
    return type !== 'ADDED' && couldTake(before) && (type === 'DELETED' || !couldTake(model));
  };
  const nodes = uniqueRefs(inquiry.editedVersions('Node', undefined).filter(couldTake));
  return nodes.map((subject) => ({
    subject,
    tie: 'TOUCHES',
    reason: 'Until then the pod could run on this node.',
    fields: /./,
    fits,
  }));
}

function amountText(resource: string, amount: number): string {
  if (resource === 'cpu') return amount % 1000 ? `${amount}m` : `${amount / 1000}`;
  return resource === 'memory' || resource === 'ephemeral-storage' ? formatBytes(amount) : `${amount}`;
}

function noSuchNode(pod: Pod, nodes: readonly Node[]): Assessment {
  const { nodeSelector = [], requiredNodeTerms = [], spreadConstraints = [] } = pod.spec;
  const wanted = [
    ...nodeSelector,
    ...requiredNodeTerms.flatMap(({ labels }) => labels),
    ...spreadConstraints.flatMap(({ required, topologyKey: key }) =>
      required ? { key, operator: 'Exists', values: [] } : [],
    ),
  ];
  const unmet = wanted.filter((requirement) => !nodes.some(({ labels }) => matches([requirement], labels)));
  if (unmet.length === 0 && nodes.some((node) => selectsNode(pod.spec, node)))
    return assessed(pod, 'FAILING', 'no node that it selects is where its volumes are', {
      remedy: 'Add a node where its volumes are, or bring back the one that was there.',
    });
  const values = [...new Set(nodes.flatMap(({ labels }) => labelValue(labels, unmet[0]?.key ?? '') ?? []))];
  const others = values.length > 0 ? `, only ${listOf(values.sort())}` : '';
  return assessed(
    pod,
    'FAILING',
    `no node has the label ${formatSelector(unmet.length > 0 ? unmet : wanted)}${others}`,
    {
      remedy: "Label a node so, or correct the pod's selection of nodes.",
    },
  );
}

/** Why nodes that suit the pod do not take it. A taint is told only if it keeps the pod from all of them. */
function closure(pod: Pod, closed: readonly Node[], suitable: number, inquiry: Inquiry): Assessment | undefined {
  const share =
    closed.length === suitable
      ? suitable === 1
        ? 'the only node'
        : `all ${suitable} nodes`
      : `some of the ${suitable} nodes`;
  // Kubernetes' own taints pass with the node's trouble. Any other would keep the pod out all the same.
  const meant = closed.filter(
    ({ taints, ...node }) =>
      !repellingTaint(pod.spec, {
        ...node,
        taints: taints.filter(({ key }) => !key.startsWith('node.kubernetes.io/')),
      }),
  );
  const broken = meant
    .filter(({ cordoned, ready }) => !cordoned || !ready)
    .slice(0, MOST_NODES_SEARCHED)
    .map((node) => inquiry.assess(node))
    .find(isBroken);
  if (broken) return broken;
  const cordoned = meant.filter((node) => node.cordoned);
  const [first] = cordoned;
  if (first)
    return assessed(
      first,
      'FAILING',
      `${listOf(cordoned.map(({ name }) => name))} ${plural(cordoned.length, 'is', 'are')} cordoned, of the ${countOf(suitable, 'node')} that it may use`,
      {
        remedy: `Uncordon the nodes that are back in service: ${kubectl('uncordon', first)}.`,
      },
    );
  const tainted = closed.toSorted((a, b) => b.sequence - a.sequence)[0];
  const taint = tainted && closed.length === suitable && repellingTaint(pod.spec, tainted);
  if (!taint) return undefined;
  const spelt = `${taint.key}${taint.value ? `=${taint.value}` : ''}:${taint.effect}`;
  return assessed(
    tainted,
    'FAILING',
    `${share} that it may use ${plural(suitable, 'has', 'have')} a taint that it does not tolerate: ${spelt} on ${tainted.name}`,
    {
      remedy: 'Take the taint off, or give the pod a toleration for it.',
    },
  );
}

function tooBig(pod: Pod, open: readonly Node[]): Assessment | undefined {
  for (const [resource, amount = 0] of Object.entries(pod.spec.requests)) {
    const most = open.reduce((largest, { allocatable }) => Math.max(largest, allocatable[resource] ?? 0), 0);
    if (amount > most)
      return assessed(
        pod,
        'FAILING',
        `it requests ${resource}=${amountText(resource, amount)}, and the largest node that it may use has ${amountText(resource, most)}`,
        {
          remedy: `Lower its request of ${resource}, or add a larger node.`,
        },
      );
  }
  return undefined;
}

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
  const groups = neighbours
    .map((each): Ref => replicaGroupOf(state, each) ?? each)
    .filter((group) => !sameRef(group, own));
  return [...new Map(groups.map((group) => [titleOf(group), group])).values()]
    .slice(0, MOST_NEIGHBOURS)
    .map((subject) => ({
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
    ({ selector, namespaces, namespaceSelector }) =>
      !namespaces &&
      !namespaceSelector &&
      !matches(selector, pod.labels) &&
      podsMatching(inquiry.state, pod.namespace, selector).where(isActive).size === 0,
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
function crowding(pod: Pod, open: readonly Node[], message: string, inquiry: Inquiry): Obstacle {
  const residents = open
    .slice(0, MOST_NODES_SEARCHED)
    .flatMap(({ name }) => inquiry.state.podsOn(name).filter((each) => !isFinished(each)));
  const lacking = /Insufficient ([\w./-]*\w)/.exec(message)?.[1];
  const rivals = residents.filter((each) => clashes(pod, each, inquiry));
  const isFull = lacking !== undefined || message.includes('Too many pods');
  if (!isFull || rivals.length >= open.length)
    return {
      topic: 'COMPANY',
      cause: missingCompanion(pod, inquiry) ?? deadlock(pod, rivals, inquiry) ?? rivalry(pod, rivals, inquiry),
      concerns: neighbourConcerns(pod, rivals, 'Its pods keep this one off their nodes.', inquiry),
      remedy: 'Its own rules need another node or zone: add one, or loosen them.',
    };
  const takes = ({ spec }: Pod): number => spec.requests[lacking ?? ''] ?? 0;
  const takers = residents.toSorted((a, b) => takes(b) - takes(a) || (b.createdAtMs ?? 0) - (a.createdAtMs ?? 0));
  return {
    topic: 'ROOM',
    concerns: neighbourConcerns(pod, takers, 'Its pods take room on the nodes that this one may use.', inquiry),
    remedy: lacking
      ? `Add a node with free ${lacking}, or lower its request of ${amountText(lacking, takes(pod))}. If an autoscaler should have added one, read its events.`
      : 'Add a node: those that it may use hold all the pods they can.',
  };
}

/** What keeps a pod from every node, worked out from the nodes: the scheduler's message counts them, and names none. */
export function obstacleTo(pod: Pod, message: string, inquiry: Inquiry): Obstacle {
  const nodes = inquiry.state.nodes();
  const suitable = nodes.filter((node) => suits(pod, node, inquiry));
  const open = suitable.filter((node) => isOpenTo(pod, node));
  const closed = suitable.filter((node) => !isOpenTo(pod, node));
  const lostNodes = lostNodeConcerns(pod, inquiry);
  // A dump may hold only some of the nodes that the scheduler counted.
  const knowsAll =
    nodes.length > 0 && (lostNodes.length > 0 || nodes.length >= Number(/^0\/(\d+)/.exec(message)?.[1] ?? 0));
  if (knowsAll && open.length === 0) {
    const cause = suitable.length === 0 ? noSuchNode(pod, nodes) : closure(pod, closed, suitable.length, inquiry);
    return { topic: 'SELECTION', cause, concerns: lostNodes };
  }
  const closedOff = closure(
    pod,
    closed.filter((node) => isBigEnough(pod, node)),
    suitable.length,
    inquiry,
  );
  const size = knowsAll ? tooBig(pod, open) : undefined;
  if (size) return { topic: 'SIZE', cause: closedOff ?? size, concerns: lostNodes };
  if (!/Insufficient|Too many pods|pod (anti-)?affinity|anti-affinity|topology spread|free ports/.test(message))
    return { topic: /olume/.test(message) ? 'VOLUME' : 'SELECTION', cause: closedOff, concerns: lostNodes };
  const crowded = crowding(pod, open, message, inquiry);
  return { ...crowded, cause: crowded.cause ?? closedOff, concerns: [...lostNodes, ...(crowded.concerns ?? [])] };
}
