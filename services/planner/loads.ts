import {
  type Basis,
  type ClusterState,
  InputError,
  isTerminating,
  loadOf,
  type Node,
  nodeUsage,
  type Pod,
  podUsage,
  type Resources,
  resourcesOf,
} from '../kube/index.js';
import { footprintOf, type Sandbox } from '../simulator/index.js';

export interface Balance {
  readonly maxLoad: number;
  readonly minLoad: number;
  readonly meanLoad: number;
  readonly standardDeviation: number;
}

export const DEFAULT_MAX_LOAD = 0.8;
export const NOTHING: Resources = { cpuMillis: 0, memoryBytes: 0 };
/** A node at exactly the limit is not above it, whatever rounding says. */
export const TOLERANCE = 1e-9;

export function isInService(node: Node): boolean {
  return node.ready && !node.cordoned;
}

/** Over the ready, schedulable nodes; on the basis USAGE, those of them that were measured. All 0 without any. */
export function balance(state: ClusterState, basis: Basis): Balance {
  // One read of all pods is cheaper for a stored state than one for each node.
  state.pods();
  const loads = state.nodes().flatMap((node) => (isInService(node) ? (loadOf(state, node, basis) ?? []) : []));
  const mean = (values: readonly number[]): number =>
    values.reduce((sum, value) => sum + value, 0) / (values.length || 1);
  const meanLoad = mean(loads);
  return {
    maxLoad: loads.reduce((a, b) => Math.max(a, b), 0),
    minLoad: loads.reduce((a, b) => Math.min(a, b), loads[0] ?? 0),
    meanLoad,
    standardDeviation: Math.sqrt(mean(loads.map((load) => (load - meanLoad) ** 2))),
  };
}

/** The loads of a sandbox's nodes, by index, against a limit. */
export class Loads {
  private largestNode?: Resources;

  constructor(
    private readonly sandbox: Sandbox,
    readonly basis: Basis,
    readonly limit: number,
  ) {
    if (!(limit > 0 && limit <= 1))
      throw new InputError(`maxLoad is a share above 0 and up to 1, such as 0.8, not ${limit}.`);
  }

  /** Undefined on the basis USAGE for a pod that was not measured. */
  weightOf(pod: Pod): Resources | undefined {
    return this.basis === 'USAGE' ? podUsage(this.sandbox.state, pod) : resourcesOf(pod.spec.requests);
  }

  /** Its larger share of the largest node: one scale for pods wherever they are. */
  sizeOf(pod: Pod): number {
    const largest = (name: string): number =>
      this.sandbox.snapshot.resource(name).allocatable.reduce((a, b) => Math.max(a, b), 1);
    this.largestNode ??= { cpuMillis: largest('cpu'), memoryBytes: largest('memory') };
    const { cpuMillis, memoryBytes } = this.weightOf(pod) ?? NOTHING;
    return Math.max(cpuMillis / this.largestNode.cpuMillis, memoryBytes / this.largestNode.memoryBytes);
  }

  /** With `change` added or, by `sign`, taken away. Undefined for a node that was not measured. */
  sharesOf(index: number, change: Resources = NOTHING, sign: 1 | -1 = 1): { cpu: number; memory: number } | undefined {
    const { snapshot, state } = this.sandbox;
    const { name, allocatable } = snapshot.nodes[index] as Node;
    const used =
      this.basis === 'USAGE'
        ? nodeUsage(state, name)
        : {
            cpuMillis: snapshot.resource('cpu').requested[index] ?? 0,
            memoryBytes: snapshot.resource('memory').requested[index] ?? 0,
          };
    return (
      used && {
        cpu: allocatable.cpu ? (used.cpuMillis + sign * change.cpuMillis) / allocatable.cpu : 0,
        memory: allocatable.memory ? (used.memoryBytes + sign * change.memoryBytes) / allocatable.memory : 0,
      }
    );
  }

  loadOf(index: number): number {
    const shares = this.sharesOf(index);
    return shares ? Math.max(shares.cpu, shares.memory) : 0;
  }

  hasRoomFor(index: number, weight: Resources): boolean {
    const shares = this.sharesOf(index, weight);
    return shares !== undefined && Math.max(shares.cpu, shares.memory) <= this.limit + TOLERANCE;
  }

  /** How far above the limit the node would stay once its terminating pods, and `weight`, have left it. */
  excessOf(index: number, weight: Resources = NOTHING): number {
    let { cpuMillis, memoryBytes } = weight;
    for (const pod of this.sandbox.snapshot.podsByNode[index]?.filter(isTerminating) ?? []) {
      const leaving = this.weightOf(pod) ?? footprintOf(this.sandbox.state, pod);
      cpuMillis += leaving.cpuMillis;
      memoryBytes += leaving.memoryBytes;
    }
    const { cpu, memory } = this.sharesOf(index, { cpuMillis, memoryBytes }, -1) ?? { cpu: 0, memory: 0 };
    return Math.max(cpu - this.limit - TOLERANCE, 0) + Math.max(memory - this.limit - TOLERANCE, 0);
  }
}
