import { domainOf, groupBy, isFinished, type Node, type Pod, qualifiedName, refOf } from '../../kube/index.js';
import { Aftermath, Forecast, loseNodes, type Obstacle, requireNode, type Sandbox } from '../../simulator/index.js';
import { leaversOf } from '../evacuation.js';
import { feasibleGivenRoom } from '../room.js';

/** A pod that neither more room nor a cordoned node would help does not count: no node that stays can save it. */
function strandedBy(sandbox: Sandbox, lost: readonly Node[]): Pod | undefined {
  const { state } = sandbox;
  const rollBack = sandbox.checkpoint();
  const aftermath = new Aftermath(sandbox, new Forecast(sandbox.profiles));
  loseNodes(aftermath, lost);
  // A StatefulSet's pods need room too, once somebody has deleted the dead nodes.
  for (const { name } of lost) for (const pod of leaversOf(state, name)) aftermath.erase(pod, `lost with ${name}`);
  aftermath.settle();
  const stranded = aftermath.outcome.fates().flatMap(({ move, pending }) => (pending ? { move, pending } : []));
  const cordoned = stranded.length > 0 ? state.nodes().filter((node) => node.cordoned) : [];
  for (const { name } of cordoned) sandbox.setCordoned(requireNode(state, name), false);
  const fate = stranded.find(({ pending }) => feasibleGivenRoom(sandbox, pending).length > 0);
  rollBack();
  return fate?.move.pod;
}

/** Plays the loss of each domain, and names the first that would leave a pod without a node. */
export function obstacleToSurvival(sandbox: Sandbox, topologyKey: string): Obstacle | undefined {
  for (const [domain, nodes] of groupBy(sandbox.state.nodes(), (node) => domainOf(node, topologyKey))) {
    const pod = domain === undefined ? undefined : strandedBy(sandbox, nodes);
    if (pod)
      return {
        subject: refOf(pod),
        reason: `without it, the loss of ${domain} would leave ${qualifiedName(pod)} no node`,
      };
  }
  return undefined;
}

interface Capacity {
  cpu: number;
  memory: number;
}

/** The sums that survival needs, which rule out most sets of nodes without a simulation. */
export class Reserve {
  private readonly needed: Capacity = { cpu: 0, memory: 0 };
  /** By node index: what it offers to pods that can move. */
  private readonly offers: (Capacity & { readonly domain: string | undefined })[];

  constructor({ state, snapshot }: Sandbox, topologyKey: string) {
    this.offers = snapshot.nodes.map((node) => {
      const leavers = new Set(leaversOf(state, node.name));
      const { cpu = 0, memory = 0 } = node.allocatable;
      const offer = { cpu, memory, domain: domainOf(node, topologyKey) };
      for (const pod of state.podsOn(node.name).filter((each) => !isFinished(each)))
        for (const resource of ['cpu', 'memory'] as const) {
          const amount = pod.spec.requests[resource] ?? 0;
          if (leavers.has(pod)) this.needed[resource] += amount;
          else offer[resource] -= amount;
        }
      return node.ready && !node.cordoned ? offer : { ...offer, cpu: 0, memory: 0 };
    });
  }

  /** A domain whose loss would leave too little in all, once the `closed` nodes are gone. */
  vitalDomain(closed: ReadonlySet<number>): string | undefined {
    for (const resource of ['cpu', 'memory'] as const) {
      const byDomain = this.byDomain(resource, closed);
      const spare = [...byDomain.values()].reduce((sum, amount) => sum + amount, -this.needed[resource]);
      for (const [domain, amount] of byDomain) if (domain !== undefined && amount > spare) return domain;
    }
    return undefined;
  }

  /** The same nodes, taken in turn from whichever domain is then the largest: its loss is the one to be survived. */
  largestDomainFirst<Each extends { readonly index: number }>(nodes: readonly Each[]): Each[] {
    const left = this.byDomain('memory', new Set());
    const turns = nodes.map((each) => {
      const { domain, memory = 0 } = this.offers[each.index] ?? {};
      const size = left.get(domain) ?? 0;
      left.set(domain, size - memory);
      return { each, size };
    });
    return turns.sort((a, b) => b.size - a.size).map(({ each }) => each);
  }

  private byDomain(resource: keyof Capacity, closed: ReadonlySet<number>): Map<string | undefined, number> {
    const sums = new Map<string | undefined, number>();
    for (const [index, offer] of this.offers.entries())
      if (!closed.has(index)) sums.set(offer.domain, (sums.get(offer.domain) ?? 0) + offer[resource]);
    return sums;
  }
}
