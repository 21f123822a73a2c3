import { type ClusterState, HOSTNAME_LABEL, InputError, type Node, type Pod, replicaGroupOf } from '../kube/index.js';
import { addNode, type NewNode, type Obstacle, requireNode, requireNodesMatching } from '../simulator/index.js';
import { Balancer } from './balancer.js';
import { Draft } from './draft.js';
import { Evacuation, type Hold, interleaved } from './evacuation.js';
import { mendSpreadConstraints } from './goals/rules.js';
import { level } from './goals/spread.js';
import { workloadGroup } from './groups.js';
import { Loads } from './loads.js';
import type { Assumptions, Levelled, Permissions, Plan } from './plan.js';
import type { Wish } from './relocation.js';
import { newlyAlone } from './safeguards.js';

export interface DrainOptions extends Permissions {
  readonly comeBack?: boolean;
  readonly maxUnavailable?: number;
  readonly newNodes?: readonly NewNode[];
  /** From a plan that this one takes over: the nodes that it has brought back, and the workloads that it has moved. */
  readonly returned?: readonly string[];
  readonly levelled?: readonly Levelled[];
}

const MOST_NEW_NODES = 500;

/** The nodes that are named, in their order, and then those that the selector adds. */
export function nodesToDrain(state: ClusterState, names: readonly string[] = [], selector?: string): string[] {
  if (names.length === 0 && selector === undefined)
    throw new InputError('Name the nodes to drain, or give a selector.');
  const selected = selector === undefined ? [] : requireNodesMatching(state, selector);
  return [...new Set([...names.map((name) => requireNode(state, name)), ...selected].map(({ name }) => name))];
}

/** Nodes that are done with first, and among them those with the fewest of its siblings. */
function wishesFor({ state, sandbox, groups }: Draft, pod: Pod, stillToCome: ReadonlySet<string>): Wish[] {
  const workload = replicaGroupOf(state, pod);
  const layout = workload && groups.layout(workloadGroup(sandbox, workload, HOSTNAME_LABEL));
  const rank = ({ name }: Node): number => layout?.get(name)?.length ?? 0;
  const accepts = ({ name }: Node): boolean => !stillToCome.has(name);
  const anywhere = { mayConcentrate: true };
  return [
    { accepts, rank },
    { accepts },
    { rank },
    {},
    { ...anywhere, accepts },
    anywhere,
    { ...anywhere, mayBendRules: true },
  ];
}

/** The last node to be drained ends empty, so the workloads that were moved are evened out onto the free nodes. */
function settle(draft: Draft, free: ReadonlySet<string>, options: DrainOptions): Obstacle[] {
  const loads = new Loads(draft.sandbox, 'REQUESTS', 1);
  const balancer = new Balancer(draft, loads, { localData: options.localData, maxMoves: Number.POSITIVE_INFINITY });
  if (free.size > 0) level(balancer, ({ name }) => free.has(name));
  return [...draft.levelled.values()].flatMap(({ workload, keptConstraints }) =>
    keptConstraints ? mendSpreadConstraints(balancer, workload) : [],
  );
}

/** Where some node is held, the draft is of no use beyond finding out what holds the others. */
function drainInRounds(
  draft: Draft,
  nodeNames: readonly string[],
  options: DrainOptions,
): { holds: Hold[]; unresolved: Obstacle[] } {
  const { comeBack = true, maxUnavailable = 1, newNodes = [], returned = [] } = options;
  for (const node of newNodes) addNode(draft.sandbox, node);
  if (newNodes.length > 0)
    draft.forecast.caveats.add('The new nodes must have joined and be ready before the first action.');
  if (!comeBack) draft.setCordons(nodeNames, true);
  const stillToCome = new Set(nodeNames);
  const course = {
    ...options,
    comeBack,
    inTurn: interleaved,
    wishesFor: (pod: Pod): Wish[] => wishesFor(draft, pod, stillToCome),
  };
  const holds: Hold[] = [];
  const unresolved: Obstacle[] = [];
  for (let first = 0; first < nodeNames.length; first += maxUnavailable) {
    const round = nodeNames.slice(first, first + maxUnavailable);
    draft.setCordons(round, true);
    const evacuation = new Evacuation(draft, course);
    evacuation.empty(round);
    holds.push(...evacuation.holds);
    draft.agenda.onNodes(
      'MAINTAIN',
      round,
      (name) => `${name} is empty: ${comeBack ? 'maintain it' : 'it can be removed'}`,
    );
    if (comeBack) {
      draft.setCordons(round, false);
      unresolved.push(...evacuation.welcomeBack());
    }
    for (const name of round) stillToCome.delete(name);
  }
  if (holds.length > 0) return { holds, unresolved };
  const free = new Set([...returned, ...newNodes.map(({ name }) => name), ...(comeBack ? nodeNames : [])]);
  const unmended = settle(draft, free, options);
  const reason = 'its required pod affinity no longer holds, as the pods that it ran beside have been drained';
  const parted = newlyAlone(draft.base, draft.state).map((subject) => ({ subject, reason }));
  return { holds, unresolved: [...unresolved, ...unmended, ...parted] };
}

/**
 * Takes the nodes out in their order, `maxUnavailable` at a time, with no workload losing its last ready pod.
 * A node that cannot be emptied is left as it is: half a drain would show a gain that nobody will get.
 */
export function drainPlan(
  state: ClusterState,
  nodeNames: readonly string[],
  options: DrainOptions = {},
  assumptions: Assumptions = {},
): Plan {
  const { comeBack = true, maxUnavailable = 1, newNodes = [] } = options;
  if (maxUnavailable < 1) throw new InputError(`maxUnavailable must be at least 1, not ${maxUnavailable}.`);
  if (newNodes.length > MOST_NEW_NODES) throw new InputError(`A plan may add at most ${MOST_NEW_NODES} nodes.`);
  const held: Obstacle[] = [];
  for (let names = nodeNames; ; ) {
    const draft = new Draft(state, assumptions, options.levelled);
    const { holds, unresolved } = drainInRounds(draft, names, options);
    if (holds.length === 0) return draft.finish([...held, ...unresolved], comeBack ? [] : names);
    for (const { nodeName, subject, reason } of holds)
      held.push({ subject, reason: `${nodeName} cannot be emptied: ${reason}` });
    const heldNames = new Set(holds.map(({ nodeName }) => nodeName));
    names = names.filter((name) => !heldNames.has(name));
  }
}
