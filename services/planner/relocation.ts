import { domainOf, isScalingDown, type Node, type Pod, podWith, pressuresOf, ZONE_LABEL } from '../kube/index.js';
import {
  type Decision,
  failureOf,
  removePod,
  type Sandbox,
  successionOf,
  successorOf,
  terminating,
  unmodelledIn,
} from '../simulator/index.js';
import type { Groups } from './groups.js';
import { isGuarded } from './guard.js';
import { refusalOfSuccessor, TEMPLATE_HASH_LABEL } from './movability.js';
import type { Breach, Safeguards } from './safeguards.js';
import { type Steered, steer } from './steering.js';

/** Where a replacement would be welcome. A move lists several, the most wanted first. */
export interface Wish {
  readonly accepts?: (node: Node, index: number) => boolean;
  /** Only the accepted nodes with the lowest rank will do. */
  readonly rank?: (node: Node) => number;
  /** A test that is too dear for every node. It is put only to those that the scheduler favours. */
  readonly passes?: (node: Node) => boolean;
  readonly mayConcentrate?: boolean;
  readonly mayBendRules?: boolean;
}

interface Means {
  readonly mostCordons?: number;
  /** Cordons that are in place, and that are kept if they serve: lifting and setting them for each pod is slow. */
  readonly held?: readonly number[];
}

/** Every cordon is a write that other pods feel too. */
const MOST_CORDONS = 20;

const healthyNodes = new WeakMap<Node, boolean>();

export function isHealthy(node: Node): boolean {
  const healthy =
    healthyNodes.get(node) ??
    (node.ready && !node.cordoned && !isScalingDown(node) && !isGuarded(node) && pressuresOf(node).length === 0);
  healthyNodes.set(node, healthy);
  return healthy;
}

/** Of the nodes that the scheduler would allow, those that a plan may send the pod to. */
export function destinationsAmong({ state, snapshot, profiles }: Sandbox, pod: Pod, feasible: Int32Array): Int32Array {
  const home = state.node(pod.nodeName);
  const zone = home && domainOf(home, ZONE_LABEL);
  const staysInZone = unmodelledIn(state, pod, profiles).some(({ trust }) => trust === 'ZONE');
  const shunned = new Set(
    [pod.nodeName, ...state.list('NodeSilence').map(({ name }) => name)].map((name) => snapshot.indexOf(name)),
  );
  return feasible.filter((index) => {
    const node = snapshot.nodes[index] as Node;
    return !shunned.has(index) && isHealthy(node) && (!staysInZone || domainOf(node, ZONE_LABEL) === zone);
  });
}

/** For a decision on the sandbox as it is now. */
function preempts(decision: Decision): boolean {
  const { pod, snapshot } = decision.attempt;
  const mayPreempt = decision.best.length === 0 && pod.spec.priority > snapshot.priorityFloor;
  return mayPreempt && failureOf(decision, () => 0).preemption !== undefined;
}

function lowestBy(nodes: Int32Array, rankOf: (index: number) => number): Int32Array {
  const ranks = Float64Array.from(nodes, rankOf);
  const lowest = ranks.reduce((a, b) => Math.min(a, b));
  return nodes.filter((_, at) => ranks[at] === lowest);
}

/** The search for a way to get one pod's replacement onto a wanted node. It leaves the sandbox as it found it. */
export class Relocation {
  /** What the scheduler does when nobody steers it. */
  readonly unsteered: Decision;
  private readonly breachOn: (nodeName: string) => Breach | undefined;
  private readonly breaches = new Map<number, Breach | undefined>();
  private readonly brimming: { readonly topologyKey: string; readonly domain: string }[];

  constructor(
    private readonly sandbox: Sandbox,
    groups: Groups,
    safeguards: Safeguards,
    readonly pod: Pod,
    readonly startsReplacementFirst: boolean,
  ) {
    this.unsteered = this.predict([]);
    this.breachOn = safeguards.forMoving(pod);
    this.brimming = groups.holding(pod).flatMap((group) => {
      const domain = groups.brimmingDomain(group, pod);
      return domain === undefined ? [] : [{ topologyKey: group.topologyKey, domain }];
    });
  }

  /** The way to the first wish that can be had, or why there is none. */
  find(wishes: readonly Wish[], { mostCordons = MOST_CORDONS, held = [] }: Means = {}): Steered | string {
    const { nodes } = this.sandbox.snapshot;
    const candidates = destinationsAmong(this.sandbox, this.pod, this.unsteered.feasible);
    const holding = held.length > 0 ? { decision: this.predict(held), cordons: held } : undefined;
    let obstacle = candidates.length === 0 ? 'fits on no other node' : 'fits on no node that would be better';
    for (const { accepts, rank, passes, mayConcentrate, mayBendRules } of wishes) {
      const wanted = candidates.filter((index) => {
        const node = nodes[index] as Node;
        return (accepts?.(node, index) ?? true) && (mayConcentrate || !this.concentrates(node));
      });
      if (wanted.length === 0) continue;
      const allowed = rank ? lowestBy(wanted, (index) => rank(nodes[index] as Node)) : wanted;
      const isAllowed = new Uint8Array(nodes.length);
      for (const index of allowed) isAllowed[index] = 1;
      const isAcceptable = (index: number): boolean =>
        isAllowed[index] === 1 &&
        [undefined, mayBendRules && 'OTHER_RULE'].includes(this.breach(index)) &&
        (passes?.(nodes[index] as Node) ?? true);
      const from = (start: Steered): Steered | undefined =>
        steer(start, (cordons) => this.predict(cordons), isAcceptable, mostCordons);
      const steered = (holding && from(holding)) ?? from({ decision: this.unsteered, cordons: [] });
      if (steered) return steered;
      obstacle = allowed.subarray(0, MOST_CORDONS).some(isAcceptable)
        ? 'would be sent elsewhere by the scheduler, even with cordons to steer it'
        : `would break a placement rule${passes ? ' or a preference' : ''} on every node that has room`;
    }
    return obstacle;
  }

  /** What follows for a replacement that fits nowhere, with the scheduler's reason for every node. */
  misfit(): { readonly preempts: boolean; readonly message: string } {
    return this.readDecision([], (decision) => {
      const { message, preemption } = failureOf(decision, () => 0);
      return { preempts: preemption !== undefined, message: message.replace(/\.( no new claims.*| not found)?$/s, '') };
    });
  }

  private concentrates(node: Node): boolean {
    return this.brimming.some(({ topologyKey, domain }) => domainOf(node, topologyKey) === domain);
  }

  private breach(index: number): Breach | undefined {
    if (!this.breaches.has(index))
      this.breaches.set(index, this.breachOn(this.sandbox.snapshot.nodes[index]?.name ?? ''));
    return this.breaches.get(index);
  }

  private predict(cordons: readonly number[]): Decision {
    return this.readDecision(cordons, (decision) => decision);
  }

  /** The old pod keeps its requests and its anti-affinity meanwhile, unless its controller or a quota waits for it to go. */
  private readDecision<Result>(cordons: readonly number[], read: (decision: Decision) => Result): Result {
    const { sandbox, pod } = this;
    const rollBack = sandbox.checkpoint();
    for (const index of cordons) sandbox.setCordoned(sandbox.snapshot.nodes[index] as Node, true);
    const successor = successorOf(sandbox, pod);
    const lingers =
      this.startsReplacementFirst ||
      (successionOf(sandbox.state, pod) === 'AT_ONCE' && !refusalOfSuccessor(sandbox, pod, 'BESIDE'));
    const { [TEMPLATE_HASH_LABEL]: _, ...labels } = pod.labels;
    if (lingers)
      sandbox.put(
        this.startsReplacementFirst ? podWith(pod, { labels, owner: undefined }) : terminating(sandbox.state, pod),
      );
    let decision = lingers ? sandbox.decide(successor) : undefined;
    // A replacement that finds no room waits for the old pod to go, unless it can preempt instead.
    if (!decision || (decision.best.length === 0 && !this.startsReplacementFirst && !preempts(decision))) {
      removePod(sandbox, pod);
      decision = sandbox.decide(successor);
    }
    const result = read(decision);
    rollBack();
    return result;
  }
}
