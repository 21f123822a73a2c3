import {
  type Budget,
  type ClusterState,
  compareRefs,
  compareText,
  domainOf,
  groupBy,
  HOSTNAME_LABEL,
  InputError,
  isActive,
  isFinished,
  isReady,
  keyOf,
  type Node,
  type Pod,
  podsOf,
  type Ref,
  scopes,
} from '../../kube/index.js';
import {
  Aftermath,
  answers,
  budgetStanding,
  budgetsOf,
  DEFAULT_PROFILES,
  decide,
  Forecast,
  loseNodes,
  placementMessage,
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
  /** Its pods there are down already. */
  readonly alreadyLost: boolean;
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
    if (this.state.controller(workload)?.desired === 0) return [];
    const all = podsOf(this.state, workload);
    const ready = all.filter(this.serves);
    const atStake = [...ready, ...all.filter((pod) => !isFinished(pod) && !answers(this.state, pod.nodeName))];
    const waiting = all.filter((pod) => isActive(pod) && pod.nodeName === undefined);
    const oneOfEachOwner = new Map(atStake.map((pod) => [pod.owner?.name, pod]));
    const budgets = [...oneOfEachOwner.values()].flatMap((pod) => budgetsOf(this.state, pod));
    return [...this.byDomain(atStake)]
      .map(([domain, pods]) => {
        const serving = pods.filter(this.serves).length;
        return {
          workload,
          domain,
          alreadyLost: serving === 0,
          // The replacements of pods that are lost already may be waiting.
          pods: serving === pods.length ? pods : [...pods, ...waiting],
          readyBefore: ready.length,
          readyAfter: ready.length - serving,
          belowBudget: budgets.some((budget) => this.breaks(budget, domain)),
        };
      })
      .filter(({ readyAfter, belowBudget }) => readyAfter === 0 || belowBudget);
  }

  /** A pod goes on saying that it is ready for a while after its node has gone quiet. */
  private readonly serves = (pod: Pod): boolean => isReady(pod) && answers(this.state, pod.nodeName);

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
      const ready = pods.filter(this.serves);
      const spare = ready.length - budgetStanding(this.state, budget).desiredHealthy;
      known = { spare, readyByDomain: this.byDomain(ready) };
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

/** By pod key, for each of the pods that does not come back by itself. */
function outlooksAfter(sandbox: Sandbox, nodes: readonly Node[], pods: readonly Pod[]): Map<string, Outlook> {
  const rollBack = sandbox.checkpoint();
  const aftermath = new Aftermath(sandbox, new Forecast(sandbox.profiles));
  loseNodes(aftermath, nodes);
  aftermath.conclude();
  const outlooks = new Map<string, Outlook>();
  const note = (pod: Ref, reason: string, pending?: Pod): void => {
    const recovers = pending && lacksOnlyRoom(sandbox, pending) ? 'NEEDS_CAPACITY' : 'NEVER';
    outlooks.set(keyOf(pod), { recovers, obstacle: `${pod.name} ${reason}` });
  };
  for (const { subject, reason } of aftermath.outcome.blocked) note(subject, reason);
  const wanted = new Set(pods.map(keyOf));
  for (const { move, pending } of aftermath.outcome.fates())
    if (move.to === undefined && wanted.has(keyOf(move.pod))) note(move.pod, move.reason, pending);
  for (const pod of pods.filter(({ nodeName }) => nodeName === undefined)) {
    const isPlaced = sandbox.state.pod(pod.namespace, pod.name)?.nodeName !== undefined;
    const message = isPlaced ? undefined : placementMessage(sandbox.choose(pod));
    if (message) note(pod, `is pending: ${message}`, pod);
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
    Number(b.alreadyLost) - Number(a.alreadyLost) ||
    a.readyAfter / (a.readyBefore || 1) - b.readyAfter / (b.readyBefore || 1) ||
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
  for (const pod of state.named(scopes.kind('Pod', namespace))) {
    const workload = servingGroupOf(state, pod);
    if (workload) workloads.set(keyOf(workload), workload);
  }
  const counter = new LossCounter(state, topologyKey);
  const losses = [...workloads.values()].flatMap((workload) => counter.lossesOf(workload));
  const lost = state.nodes().filter(({ name }) => !answers(state, name));
  const sandbox = new Sandbox(state, profiles);
  const exposures = [...groupBy(losses, ({ domain }) => domain)].flatMap(([domain, inDomain]) => {
    const nodes = new Set([...(nodesByDomain.get(domain) ?? []), ...lost]);
    const outlooks = outlooksAfter(
      sandbox,
      [...nodes],
      inDomain.flatMap(({ pods }) => pods),
    );
    return inDomain.map(({ pods, ...loss }): Exposure => {
      const [worst] = pods.flatMap((pod) => outlooks.get(keyOf(pod)) ?? []).sort(byRecovery);
      return { ...loss, ...(worst ?? { recovers: 'YES' }) };
    });
  });
  return exposures.sort(byGravity);
}
