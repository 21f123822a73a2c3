import {
  type Budget,
  type ClusterState,
  compareRefs,
  compareText,
  domainOf,
  groupBy,
  HOSTNAME_LABEL,
  InputError,
  isReady,
  keyOf,
  type Node,
  type Pod,
  podsOf,
  type Ref,
} from '../../kube/index.js';
import {
  Aftermath,
  budgetStanding,
  budgetsOf,
  DEFAULT_PROFILES,
  decide,
  Forecast,
  loseNodes,
  podsUnderBudget,
  Sandbox,
  type SchedulerProfiles,
  servingGroupOf,
} from '../../simulator/index.js';

export type Recovery = 'YES' | 'NEEDS_CAPACITY' | 'NEVER';

interface Outlook {
  readonly recovers: Recovery;
  /** Why not, unless it recovers. */
  readonly obstacle?: string;
}

interface Loss {
  readonly workload: Ref;
  readonly domain: string;
  readonly readyBefore: number;
  readonly readyAfter: number;
  readonly belowBudget: boolean;
  readonly pods: readonly Pod[];
}

export type Exposure = Omit<Loss, 'pods'> & Outlook;

const WORST_FIRST: readonly Recovery[] = ['NEVER', 'NEEDS_CAPACITY', 'YES'];

/** Finds the exposed workloads by counting alone, so that only the domains that have some are simulated. */
class LossCounter {
  private readonly budgets = new Map<Budget, { spare: number; readyByDomain: Map<string, Pod[]> }>();

  constructor(
    private readonly state: ClusterState,
    private readonly topologyKey: string,
  ) {}

  lossesOf(workload: Ref): Loss[] {
    const ready = podsOf(this.state, workload).filter(isReady);
    const oneOfEachOwner = new Map(ready.map((pod) => [pod.owner?.name, pod]));
    const budgets = [...oneOfEachOwner.values()].flatMap((pod) => budgetsOf(this.state, pod));
    return [...this.byDomain(ready)]
      .map(([domain, pods]) => ({
        workload,
        domain,
        pods,
        readyBefore: ready.length,
        readyAfter: ready.length - pods.length,
        belowBudget: budgets.some((budget) => this.breaks(budget, domain)),
      }))
      .filter(({ readyAfter, belowBudget }) => readyAfter === 0 || belowBudget);
  }

  private byDomain(pods: readonly Pod[]): Map<string, Pod[]> {
    const groups = groupBy(pods, ({ nodeName }) => {
      const node = this.state.node(nodeName);
      return node && domainOf(node, this.topologyKey);
    });
    groups.delete(undefined);
    return groups as Map<string, Pod[]>;
  }

  private breaks(budget: Budget, domain: string): boolean {
    let known = this.budgets.get(budget);
    if (!known) {
      const pods = podsUnderBudget(this.state, budget);
      const { currentHealthy, desiredHealthy } = budgetStanding(this.state, budget, pods);
      known = { spare: currentHealthy - desiredHealthy, readyByDomain: this.byDomain(pods.filter(isReady)) };
      this.budgets.set(budget, known);
    }
    return (known.readyByDomain.get(domain)?.length ?? 0) > known.spare;
  }
}

/** Whether one more node, like one that survives, would take the pod. */
function lacksOnlyRoom(sandbox: Sandbox, pod: Pod): boolean {
  const attempt = sandbox.attempt(pod);
  const { requiredAffinity, requiredAntiAffinity } = pod.spec;
  const needsOnlyOwnHost =
    !requiredAffinity && requiredAntiAffinity?.every((term) => term.topologyKey === HOSTNAME_LABEL);
  const filtersOff = ['NodeResourcesFit', 'NodePorts', ...(needsOnlyOwnHost ? ['InterPodAffinity'] : [])];
  return decide({ ...attempt, profile: { ...attempt.profile, filtersOff, weights: {} } }).feasible.length > 0;
}

/** By pod key, for each pod of the lost nodes that does not come back by itself. */
function outlooksAfter(sandbox: Sandbox, nodes: readonly Node[], wanted: ReadonlySet<string>): Map<string, Outlook> {
  const rollBack = sandbox.checkpoint();
  const aftermath = new Aftermath(sandbox, new Forecast(sandbox.profiles));
  loseNodes(aftermath, nodes);
  const outlooks = new Map<string, Outlook>();
  for (const { subject, reason } of aftermath.blocked)
    outlooks.set(keyOf(subject), { recovers: 'NEVER', obstacle: `${subject.name} ${reason}` });
  for (const move of aftermath.moves) {
    if (move.to !== undefined || !wanted.has(keyOf(move.pod))) continue;
    const pending = aftermath.stranded.get(move);
    const recovers = pending && lacksOnlyRoom(sandbox, pending) ? 'NEEDS_CAPACITY' : 'NEVER';
    outlooks.set(keyOf(move.pod), { recovers, obstacle: `${move.pod.name} ${move.reason}` });
  }
  rollBack();
  return outlooks;
}

function byRecovery(a: Outlook, b: Outlook): number {
  return WORST_FIRST.indexOf(a.recovers) - WORST_FIRST.indexOf(b.recovers);
}

function byGravity(a: Exposure, b: Exposure): number {
  return (
    Number(a.readyAfter > 0) - Number(b.readyAfter > 0) ||
    byRecovery(a, b) ||
    a.readyAfter / a.readyBefore - b.readyAfter / b.readyBefore ||
    b.readyBefore - a.readyBefore ||
    compareRefs(a.workload, b.workload) ||
    compareText(a.domain, b.domain)
  );
}

/** Every workload that the loss of one domain would leave without a ready pod, or below its budget. Worst first. */
export function resilience(
  state: ClusterState,
  topologyKey: string,
  namespace?: string,
  profiles: SchedulerProfiles = DEFAULT_PROFILES,
): Exposure[] {
  if (topologyKey.trim() === '')
    throw new InputError(`The topology key is empty. Give a node label, such as "${HOSTNAME_LABEL}".`);
  const nodesByDomain = groupBy(state.nodes(), (node) => domainOf(node, topologyKey));
  const workloads = new Map<string, Ref>();
  for (const pod of state.pods(namespace)) {
    const workload = servingGroupOf(state, pod);
    if (workload) workloads.set(keyOf(workload), workload);
  }
  const counter = new LossCounter(state, topologyKey);
  const losses = [...workloads.values()].flatMap((workload) => counter.lossesOf(workload));
  const sandbox = new Sandbox(state, profiles);
  const exposures = [...groupBy(losses, ({ domain }) => domain)].flatMap(([domain, inDomain]) => {
    const wanted = new Set(inDomain.flatMap(({ pods }) => pods.map(keyOf)));
    const outlooks = outlooksAfter(sandbox, nodesByDomain.get(domain) ?? [], wanted);
    return inDomain.map(({ pods, ...loss }): Exposure => {
      const [worst] = pods.flatMap((pod) => outlooks.get(keyOf(pod)) ?? []).sort(byRecovery);
      return { ...loss, ...(worst ?? { recovers: 'YES' }) };
    });
  });
  return exposures.sort(byGravity);
}
