import {
  type Change,
  type ClusterState,
  evidenceOf,
  formatPercent,
  isEligible,
  loadOf,
  type Node,
  nodeRef,
  type Pod,
  qualifiedName,
  requestedOn,
} from '../../../kube/index.js';
import { isSpreadable } from '../../rules/concentration.js';
import { sentences, workloadsAbove } from '../../words.js';
import type { NodeChange, PodChange } from '../changes.js';
import type { Facts } from '../draft.js';
import type { Examination, Held } from '../examination.js';
import { movingAdvice } from '../moving-advice.js';
import type { Case, Description, Rule } from '../rule.js';
import { rising } from '../stages.js';
import { isOverloadedByUsage, loadShiftOf } from './node-overloaded.js';

/** The subject and `roomy` are the proof that it holds, so that most changes need no search. */
type BalanceFacts = Facts & { readonly roomy: string };

/** One change is compared with at most this many nodes. On a larger cluster the window moves with the log. */
const MOST_NODES_SEARCHED = 200;
const MOST_TRIED = 20;

function fullness(state: ClusterState, node: Node): number {
  return Math.max(loadOf(state, node, 'REQUESTS') ?? 0, loadOf(state, node, 'USAGE') ?? 0);
}

/** The pods of `full` that have a controller, may run on `roomy`, and fit there. */
function movablePods(state: ClusterState, full: Node, roomy: Node): Pod[] {
  const taken = requestedOn(state, roomy.name);
  const { cpu = 0, memory = 0 } = roomy.allocatable;
  const fits = ({ spec: { requests } }: Pod): boolean =>
    taken.cpuMillis + (requests.cpu ?? 0) <= cpu && taken.memoryBytes + (requests.memory ?? 0) <= memory;
  return state
    .unfinishedPodsOn(full.name)
    .filter((pod) => pod.owner && isSpreadable(pod) && isEligible(pod.spec, roomy) && fits(pod));
}

function findPair(nodes: readonly (Node | undefined)[], exam: Examination): [full: Node, roomy: Node] | undefined {
  const { state, thresholds } = exam;
  const loads = nodes
    .flatMap((node) => (node?.ready ? { node, load: fullness(state, node) } : []))
    .sort((a, b) => b.load - a.load);
  const roomy = loads.filter(({ load, node }) => load < thresholds.idleShare && !node.cordoned).reverse();
  const overloaded = loads.filter(
    ({ load, node }) => load > thresholds.overloadShare || isOverloadedByUsage(node, exam),
  );
  for (const { node: full } of overloaded.slice(0, MOST_TRIED)) {
    const found = roomy.find(({ node }) => movablePods(state, full, node).length > 0);
    if (found) return [full, found.node];
  }
  return undefined;
}

function nodesToSearch(
  nodeName: string,
  previous: Held<BalanceFacts> | undefined,
  { state, isBatch }: Examination,
): readonly (Node | undefined)[] {
  const all = state.nodes();
  if (isBatch || all.length <= MOST_NODES_SEARCHED) return all;
  const start = (state.position.sequence * MOST_NODES_SEARCHED) % all.length;
  const window = Array.from({ length: MOST_NODES_SEARCHED }, (_, offset) => all[(start + offset) % all.length]);
  return [...window, ...[nodeName, previous?.subject.name, previous?.facts.roomy].map((name) => state.node(name))];
}

function examine(nodeName: string, listed: boolean, exam: Examination, mayBegin: () => boolean): void {
  const [previous] = exam.allHeld<BalanceFacts>('IMBALANCED');
  const proof = previous ? [previous.subject.name, previous.facts.roomy] : [];
  const matters = exam.isBatch ? exam.isFirst('IMBALANCED') : proof.includes(nodeName) || (!previous && mayBegin());
  if (!matters) return;
  const [full, roomy] =
    findPair(
      proof.map((name) => exam.state.node(name)),
      exam,
    ) ??
    findPair(nodesToSearch(nodeName, previous, exam), exam) ??
    [];
  if (previous && previous.subject.name !== full?.name) exam.settle('IMBALANCED', previous.subject, undefined);
  if (!full || !roomy) return;
  const sinceMs = previous?.facts.sinceMs ?? exam.nowMs;
  const stages = rising({ INFO: exam.shownFrom(sinceMs, listed, previous) });
  exam.settle('IMBALANCED', full, { stages, facts: { sinceMs, roomy: roomy.name } });
}

function hasJustFilled(nodeName: string, exam: Examination): boolean {
  return exam.held('NODE_OVERLOADED', nodeRef(nodeName))?.onset.sequence === exam.state.position.sequence;
}

function hasJustEmptied(
  { nodeName, spec: { requests } }: Pod,
  { state, thresholds: { idleShare } }: Examination,
): boolean {
  const node = state.node(nodeName);
  if (!node) return false;
  const { cpu = Infinity, memory = Infinity } = node.allocatable;
  const { cpuMillis, memoryBytes } = requestedOn(state, node.name);
  const before = Math.max((cpuMillis + (requests.cpu ?? 0)) / cpu, (memoryBytes + (requests.memory ?? 0)) / memory);
  return before >= idleShare && Math.max(cpuMillis / cpu, memoryBytes / memory) < idleShare;
}

function onPod(change: PodChange, exam: Examination): void {
  const { pod, listed } = change;
  const { nodeName } = pod;
  const shift = loadShiftOf(change);
  if (shift && nodeName !== undefined)
    examine(nodeName, listed, exam, () =>
      shift === 'ROSE' ? hasJustFilled(nodeName, exam) : hasJustEmptied(pod, exam),
    );
}

function onNode({ ref, now, listed, offerChanged }: NodeChange, exam: Examination): void {
  if (offerChanged) examine(ref.name, listed, exam, () => now?.ready === true);
}

function onOther({ model: { kind, name }, listed }: Change, exam: Examination): void {
  if (kind === 'NodeMetrics') examine(name, listed, exam, () => hasJustFilled(name, exam));
}

function describe({ state, subject, facts }: Case<BalanceFacts>): Description {
  const [full, roomy] = [state.node(subject.name), state.node(facts.roomy)];
  if (!full || !roomy) return { summary: `Node ${subject.name} is overloaded while others have room.`, evidence: [] };
  const pods = movablePods(state, full, roomy);
  const loadText = (node: Node): string => `${formatPercent(fullness(state, node))} full`;
  return {
    summary: sentences(
      `Load is uneven: node ${full.name} is ${loadText(full)} while ${roomy.name} is ${loadText(roomy)}${pods[0] ? ` and could take pods such as ${qualifiedName(pods[0])}` : ''}.`,
      'Kubernetes does not move running pods by itself.',
    ),
    remedy: movingAdvice(state, pods, undefined, 'plans moves that respect budgets, and changes nothing by itself'),
    related: [roomy],
    affected: workloadsAbove(state, pods),
    evidence: [full, roomy].map((node) => evidenceOf(node, loadText(node))),
  };
}

export const imbalanced: Rule<BalanceFacts> = {
  kind: 'IMBALANCED',
  title: (name) => `Uneven load, worst on ${name}`,
  lesson: () => 'Run `twin rebalance` after adding a node: running pods do not move to it by themselves.',
  fades: true,
  onPod,
  onNode,
  onOther,
  describe,
};
