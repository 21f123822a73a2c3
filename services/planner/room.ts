import { type Node, type Pod, resourcesOf, termSelects } from '../kube/index.js';
import { decide, removePod, type Sandbox, successorOf } from '../simulator/index.js';
import { type Loads, TOLERANCE } from './loads.js';
import { destinationsAmong } from './relocation.js';

/** The two that the load limit applies to come first. */
const USUAL_RESOURCES: readonly string[] = ['cpu', 'memory', 'pods'];

/** The nodes that the scheduler would allow a pending pod on, if each had room. */
export function feasibleGivenRoom(sandbox: Sandbox, pod: Pod): Int32Array {
  const attempt = sandbox.attempt(pod);
  const filtersOff = [...attempt.profile.filtersOff, 'NodeResourcesFit'];
  return decide({ ...attempt, profile: { ...attempt.profile, filtersOff, weights: {} } }).feasible;
}

/** 1 for each node that the pod's rules allow it on, as the other pods lie now and whatever room the node has. */
function nodesAllowing(sandbox: Sandbox, pod: Pod): Uint8Array {
  const rollBack = sandbox.checkpoint();
  const successor = successorOf(sandbox, pod);
  removePod(sandbox, pod);
  const feasible = feasibleGivenRoom(sandbox, successor);
  rollBack();
  const allowing = new Uint8Array(sandbox.snapshot.nodes.length);
  for (const index of destinationsAmong(sandbox, pod, feasible)) allowing[index] = 1;
  return allowing;
}

/**
 * A sandbox reduced to numbers, for searches that try far more placements than the scheduler could be asked about.
 * It knows only part of the rules, so what a search finds in it must then be played on the sandbox. Nodes are indexes.
 */
export class Room {
  readonly resources: readonly string[];
  /** By node and resource: what is left below the load limit. Negative for a node above it. */
  readonly free: number[][];
  private readonly guests: Pod[][];
  private readonly demands = new Map<Pod, number[]>();
  private readonly allowances = new Map<Pod, Uint8Array>();

  /** `pods` are those that may move. */
  constructor(
    private readonly sandbox: Sandbox,
    readonly loads: Loads,
    pods: readonly Pod[],
  ) {
    const { snapshot } = sandbox;
    const resources = new Set(USUAL_RESOURCES);
    for (const { spec } of pods) for (const name in spec.requests) resources.add(name);
    this.resources = [...resources];
    this.guests = snapshot.nodes.map(() => []);
    this.free = snapshot.nodes.map((_, node) => {
      const shares = loads.sharesOf(node);
      return this.resources.map((name) => {
        const { allocatable, requested } = snapshot.resource(name);
        const whole = allocatable[node] ?? 0;
        if (name !== 'cpu' && name !== 'memory') return Math.max(whole - (requested[node] ?? 0), 0);
        return shares ? (loads.limit + TOLERANCE - shares[name]) * whole : 0;
      });
    });
  }

  demandOf(pod: Pod): readonly number[] {
    let demand = this.demands.get(pod);
    if (!demand) {
      const { cpuMillis, memoryBytes } = this.loads.weightOf(pod) ?? resourcesOf(pod.spec.requests);
      const others = this.resources.slice(USUAL_RESOURCES.length).map((name) => pod.spec.requests[name] ?? 0);
      demand = [cpuMillis, memoryBytes, 1, ...others];
      this.demands.set(pod, demand);
    }
    return demand;
  }

  /** Whether any node would take it, given room. */
  isAllowedSomewhere(pod: Pod): boolean {
    return this.allowanceOf(pod).includes(1);
  }

  /** The nodes that can take the pod, the tightest fit first. */
  nodesFor(pod: Pod): number[] {
    const demand = this.demandOf(pod);
    const { nodes } = this.sandbox.snapshot;
    const fits: { node: number; left: number }[] = [];
    this.free.forEach((free, node) => {
      if (!demand.every((amount, at) => amount <= (free[at] as number))) return;
      if (!this.allowanceOf(pod)[node] || this.guests[node]?.some((guest) => this.clash(pod, guest))) return;
      const { cpu = 1, memory = 1 } = (nodes[node] as Node).allocatable;
      fits.push({ node, left: (free[0] as number) / cpu + (free[1] as number) / memory });
    });
    return fits.sort((a, b) => a.left - b.left).map(({ node }) => node);
  }

  book(pod: Pod, node: number): void {
    this.addFree(pod, node, -1);
    this.guests[node]?.push(pod);
  }

  cancel(pod: Pod, node: number): void {
    this.addFree(pod, node, 1);
    const guests = this.guests[node] as Pod[];
    guests.splice(guests.lastIndexOf(pod), 1);
  }

  addFree(pod: Pod, node: number, sign: 1 | -1): void {
    const free = this.free[node] as number[];
    for (const [at, amount] of this.demandOf(pod).entries()) (free[at] as number) += sign * amount;
  }

  private allowanceOf(pod: Pod): Uint8Array {
    const allowance = this.allowances.get(pod) ?? nodesAllowing(this.sandbox, pod);
    this.allowances.set(pod, allowance);
    return allowance;
  }

  private clash(a: Pod, b: Pod): boolean {
    return this.repels(a, b) || this.repels(b, a);
  }

  private repels({ spec, namespace }: Pod, other: Pod): boolean {
    return Boolean(
      spec.requiredAntiAffinity?.some((term) => termSelects(this.sandbox.state, term, namespace, other)) ||
        spec.hostPorts?.some(({ port }) => other.spec.hostPorts?.some((each) => each.port === port)),
    );
  }
}
