import {
  countOf,
  formatSelector,
  type History,
  labelValue,
  listOf,
  matches,
  type Node,
  repellingTaint,
  selectsNode,
} from '../../../kube/index.js';
import { recalled } from '../../disruptions/recall.js';
import { kubectl, plural } from '../../words.js';
import { type Assessment, assessed } from '../assessment.js';
import { amountText, isBigEnough, isOpenTo, type Needs, suits } from './needs.js';

const MOST_NODES_SEARCHED = 30;

/** What a pod asks for that no node has. */
export interface Mismatch {
  readonly says: string;
  readonly remedy: string;
}

/** Why nodes that suit a pod do not take it. */
export interface Closure {
  /** A fault of one of these would be the reason. */
  readonly maybeBroken: readonly Node[];
  readonly otherwise?: Assessment;
}

/** How the nodes stand to some needs. */
export interface NodeSurvey {
  readonly openCount: number;
  /** As many of the open nodes as are worth searching. */
  readonly someOpen: readonly Node[];
  readonly noSuchNode?: Mismatch;
  /** For every open node. */
  readonly tooBig?: Mismatch;
  readonly allClosed: Closure;
  readonly bigEnoughClosed: Closure;
}

function noSuchNode(needs: Needs, nodes: readonly Node[]): Mismatch {
  const { nodeSelector = [], requiredNodeTerms = [], topologyKeys } = needs;
  const wanted = [
    ...nodeSelector,
    ...requiredNodeTerms.flatMap(({ labels }) => labels),
    ...topologyKeys.map((key) => ({ key, operator: 'Exists', values: [] })),
  ];
  const unmet = wanted.filter((requirement) => !nodes.some(({ labels }) => matches([requirement], labels)));
  if (unmet.length === 0 && nodes.some((node) => selectsNode(needs, node)))
    return {
      says: 'no node that it selects is where its volumes are',
      remedy: 'Add a node where its volumes are, or bring back the one that was there.',
    };
  const values = [...new Set(nodes.flatMap(({ labels }) => labelValue(labels, unmet[0]?.key ?? '') ?? []))];
  const others = values.length > 0 ? `, only ${listOf(values.sort())}` : '';
  return {
    says: `no node has the label ${formatSelector(unmet.length > 0 ? unmet : wanted)}${others}`,
    remedy: "Label a node so, or correct the pod's selection of nodes.",
  };
}

function tooBig({ requests }: Needs, open: readonly Node[]): Mismatch | undefined {
  for (const [resource, amount = 0] of Object.entries(requests)) {
    const most = open.reduce((largest, { allocatable }) => Math.max(largest, allocatable[resource] ?? 0), 0);
    if (amount > most)
      return {
        says: `it requests ${resource}=${amountText(resource, amount)}, and the largest node that it may use has ${amountText(resource, most)}`,
        remedy: `Lower its request of ${resource}, or add a larger node.`,
      };
  }
  return undefined;
}

/** A taint is told only if it keeps the pod from all the nodes that suit it. */
function cordonOrTaint(
  needs: Needs,
  closed: readonly Node[],
  cordoned: readonly Node[],
  suitable: number,
): Assessment | undefined {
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
  const taint = tainted && closed.length === suitable && repellingTaint(needs, tainted);
  if (!taint) return undefined;
  const share = suitable === 1 ? 'the only node' : `all ${suitable} nodes`;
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

function closureOf(needs: Needs, closed: readonly Node[], suitable: number): Closure {
  // Kubernetes' own taints pass with the node's trouble. Any other would keep the pod out all the same.
  const meant = closed.filter((node) => {
    const taints = node.taints.filter(({ key }) => !key.startsWith('node.kubernetes.io/'));
    return taints.length === 0 || !repellingTaint(needs, { ...node, taints });
  });
  const cordoned = meant.filter((node) => node.cordoned);
  return {
    maybeBroken: meant.filter((node) => !node.cordoned || !node.ready).slice(0, MOST_NODES_SEARCHED),
    otherwise: cordonOrTaint(needs, closed, cordoned, suitable),
  };
}

/** When a cluster runs out of room, many workloads wait with the same needs: the nodes are read once for them all. */
export const surveyNodes: (history: History, needs: Needs) => NodeSurvey = recalled(
  JSON.stringify,
  ({ state }, needs: Needs) => {
    const suitable = state.nodes().filter((node) => suits(needs, node));
    const open = suitable.filter((node) => isOpenTo(needs, node));
    const closed = suitable.filter((node) => !isOpenTo(needs, node));
    const bigEnough = closed.filter((node) => isBigEnough(needs, node));
    return {
      openCount: open.length,
      someOpen: open.slice(0, MOST_NODES_SEARCHED),
      noSuchNode: suitable.length === 0 ? noSuchNode(needs, state.nodes()) : undefined,
      tooBig: tooBig(needs, open),
      allClosed: closureOf(needs, closed, suitable.length),
      bigEnoughClosed: closureOf(needs, bigEnough, suitable.length),
    };
  },
);
