import {
  type ClusterState,
  compareText,
  domainOf,
  formatPercent,
  HOSTNAME_LABEL,
  InputError,
  type Node,
  workloadName,
} from '../../kube/index.js';
import { type Obstacle, requireNodesMatching } from '../../simulator/index.js';
import { Draft } from '../draft.js';
import { leaversOf } from '../evacuation.js';
import { workloadGroup } from '../groups.js';
import { DEFAULT_MAX_LOAD, isInService, Loads } from '../loads.js';
import type { Assumptions, Permissions, Plan } from '../plan.js';
import { type Candidate, candidateOf } from './candidates.js';
import { giveUp, NO_CHOICE } from './choice.js';
import { Search } from './search.js';

export interface ConsolidationOptions extends Permissions {
  readonly selector?: string;
  readonly maxLoad?: number;
  /** A topology key. */
  readonly survive?: string;
  /** From a plan that this one takes over: the nodes that it had yet to give up. No other may go. */
  readonly agreed?: readonly string[];
}

/** A node that is empty and cordoned has been given up already, unless the run that this plan takes over cordoned it. */
function nodesInQuestion({ state, forecast }: Draft, { selector, agreed }: ConsolidationOptions): Node[] {
  if (agreed) return agreed.flatMap((name) => state.node(name) ?? []);
  return (selector === undefined ? state.nodes() : requireNodesMatching(state, selector)).filter(
    ({ name, cordoned }) => {
      const isGivenUp = cordoned && leaversOf(state, name).length === 0;
      if (isGivenUp) forecast.caveats.addAbout(name, 'empty and cordoned already');
      return !isGivenUp;
    },
  );
}

function noteWhatRemains(draft: Draft, loads: Loads): void {
  const { sandbox, groups, forecast, levelled } = draft;
  for (const [index, node] of sandbox.snapshot.nodes.entries())
    if (isInService(node) && loads.excessOf(index) > 0)
      forecast.caveats.addAbout(node.name, `above ${formatPercent(loads.limit)} already, and given no more pods`);
  for (const { workload } of levelled.values())
    if (groups.pileUp(workloadGroup(sandbox, workload, HOSTNAME_LABEL)))
      forecast.caveats.addAbout(
        `${workload.namespace}/${workloadName(workload)}`,
        'the pods end up together on one node',
      );
}

/**
 * The most nodes that can be given up, and the drain that empties them. Pods of the other nodes stay where they are.
 * It searches again after each find, so that a plan that has been carried out leaves nothing for the next.
 */
export function consolidationPlan(
  state: ClusterState,
  options: ConsolidationOptions = {},
  assumptions: Assumptions = {},
): Plan {
  const { maxLoad = DEFAULT_MAX_LOAD, survive } = options;
  for (const kind of ['Node', 'Pod'])
    if (!state.covers(kind)) throw new InputError(`No ${kind} was recorded, so it cannot be told which nodes can go.`);
  if (survive !== undefined && state.nodes().every((node) => domainOf(node, survive) === undefined))
    throw new InputError(`No node has the label "${survive}", so there is no domain whose loss to survive.`);
  const draft = new Draft(state, assumptions);
  const loads = new Loads(draft.sandbox, 'REQUESTS', maxLoad);
  const emptied: string[] = [];
  for (let staying = nodesInQuestion(draft, options); ; ) {
    const verdicts = staying.map((node) => candidateOf(draft, node, options));
    const search = new Search(
      draft,
      loads,
      verdicts.filter((each): each is Candidate => 'node' in each),
      options,
    );
    const choice = search.run();
    if (choice === NO_CHOICE) {
      const unresolved = staying.map(({ name }, at): Obstacle => {
        const { subject, reason } = search.holds.get(name) ?? (verdicts[at] as Obstacle);
        return { subject, reason: `${name} stays: ${reason}` };
      });
      noteWhatRemains(draft, loads);
      return draft.finish(unresolved, emptied.sort(compareText));
    }
    giveUp(draft, loads, choice, options);
    const gone = new Set(choice.candidates.map(({ node }) => node.name));
    emptied.push(...gone);
    staying = staying.filter(({ name }) => !gone.has(name));
  }
}
