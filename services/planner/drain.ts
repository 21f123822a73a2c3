import { type ClusterState, InputError } from '../kube/index.js';
import { addNode, type NewNode, type Obstacle, requireNode, requireNodesMatching } from '../simulator/index.js';
import { Balancer } from './balancer.js';
import { Draft } from './draft.js';
import { Evacuation } from './evacuation.js';
import { mendSpreadConstraints } from './goals/rules.js';
import { level } from './goals/spread.js';
import { Loads } from './loads.js';
import type { Assumptions, Levelled, Permissions, Plan } from './plan.js';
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

function setCordons({ sandbox, state, agenda }: Draft, names: readonly string[], cordoned: boolean): void {
  const changing = names.filter((name) => state.node(name)?.cordoned !== cordoned);
  agenda.onNodes(cordoned ? 'CORDON' : 'UNCORDON', changing, (name) => `${cordoned ? 'Cordon' : 'Uncordon'} ${name}`);
  for (const name of changing) sandbox.setCordoned(requireNode(state, name), cordoned);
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

/** Takes the nodes out in their order, `maxUnavailable` at a time, with no workload losing its last ready pod. */
export function drainPlan(
  state: ClusterState,
  nodeNames: readonly string[],
  options: DrainOptions = {},
  assumptions: Assumptions = {},
): Plan {
  const { comeBack = true, maxUnavailable = 1, newNodes = [], returned = [] } = options;
  if (maxUnavailable < 1) throw new InputError(`maxUnavailable must be at least 1, not ${maxUnavailable}.`);
  if (newNodes.length > MOST_NEW_NODES) throw new InputError(`A plan may add at most ${MOST_NEW_NODES} nodes.`);
  const draft = new Draft(state, assumptions, options.levelled);
  for (const node of newNodes) addNode(draft.sandbox, node);
  if (newNodes.length > 0)
    draft.forecast.caveats.add('The new nodes must have joined and be ready before the first action.');
  if (!comeBack) setCordons(draft, nodeNames, true);
  const free = new Set([...returned, ...newNodes.map(({ name }) => name)]);
  const stillToCome = new Set(nodeNames);
  const unresolved: Obstacle[] = [];
  for (let first = 0; first < nodeNames.length; first += maxUnavailable) {
    const round = nodeNames.slice(first, first + maxUnavailable);
    setCordons(draft, round, true);
    const evacuation = new Evacuation(draft, { ...options, comeBack }, stillToCome);
    evacuation.empty(round);
    const emptied = round.filter((name) => !evacuation.occupied.has(name));
    draft.agenda.onNodes(
      'MAINTAIN',
      emptied,
      (name) => `${name} is empty: ${comeBack ? 'maintain it' : 'it can be removed'}`,
    );
    if (comeBack) {
      setCordons(
        draft,
        round.filter((name) => emptied.includes(name) || !state.node(name)?.cordoned),
        false,
      );
      evacuation.welcomeBack();
      for (const name of emptied) free.add(name);
    }
    for (const name of emptied) stillToCome.delete(name);
    for (const obstacle of evacuation.obstacles) unresolved.push(obstacle);
  }
  const unmended = settle(draft, free, options);
  const reason = 'its required pod affinity no longer holds, as the pods that it ran beside have been drained';
  const parted = newlyAlone(state, draft.state).map((subject) => ({ subject, reason }));
  return draft.finish([...unresolved, ...unmended, ...parted]);
}
