import { domainOf, isScalingDown, type Node, type Pod, pressuresOf, ZONE_LABEL } from '../kube/index.js';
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
import { TEMPLATE_HASH_LABEL } from './movability.js';
import type { Breach, Safeguards } from './safeguards.js';
import { type Steered, steer } from './steering.js';

/** Where a replacement would be welcome. A move lists several, the most wanted first. */
export interface Wish {
  readonly accepts?: (node: Node, index: number) => boolean;
  /** Only the accepted nodes with the lowest rank will do. */
  readonly rank?: (node: Node) => number;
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

function isHealthy(node: Node): boolean {
  const healthy =
    healthyNodes.get(node) ?? (node.ready && !node.cordoned && !isScalingDown(node) && pressuresOf(node).length === 0);
  healthyNodes.set(node, healthy);
  return healthy;
}

/** For a decision on the sandbox as it is now. */
export function preempts(decision: Decision): boolean {
  const { pod, snapshot } = decision.attempt;
  const mayPreempt = decision.best.length === 0 && pod.spec.priority > snapshot.priorityFloor;
  return mayPreempt && failureOf(decision, () => 0).preemption !== undefined;
}

/** The search for a way to get one pod's replacement onto a wanted node. It leaves the sandbox as it found it. */
export class Relocation {
  /** What the scheduler does when nobody steers it. */
  readonly unsteered: Decision;
  private readonly breachOn: (nodeName: string) => Breach | undefined;
  private readonly breaches = new Map<number, Breach | undefined>();
  private readonly brimming: { readonly topologyKey: string; readonly domain: string }[];
  private readonly staysInZone: boolean;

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
    this.staysInZone = unmodelledIn(sandbox.state, pod, sandbox.profiles).some(({ trust }) => trust === 'ZONE');
  }

  /** The way to the first wish that can be had, or why there is none. */
  find(wishes: readonly Wish[], { mostCordons = MOST_CORDONS, held = [] }: Means = {}): Steered | string {
    const { nodes } = this.sandbox.snapshot;
    const candidates = this.candidates();
    const holding = held.length > 0 ? { decision: this.predict(held), cordons: held } : undefined;
    let obstacle = candidates.length === 0 ? 'fits on no other node' : 'fits on no node that would be better';
    for (const { accepts, rank, mayConcentrate, mayBendRules } of wishes) {
      const wanted = candidates.filter((index) => {
        const node = nodes[index] as Node;
        return (accepts?.(node, index) ?? true) && (mayConcentrate || !this.concentrates(node));
      });
      if (wanted.length === 0) continue;
      const ranks = wanted.map((index) => rank?.(nodes[index] as Node) ?? 0);
      const lowest = ranks.reduce((a, b) => Math.min(a, b));
      const allowed = new Set(wanted.filter((_, at) => ranks[at] === lowest));
      const isAcceptable = (index: number): boolean =>
        allowed.has(index) && [undefined, mayBendRules && 'OTHER_RULE'].includes(this.breach(index));
      const from = (start: Steered): Steered | undefined =>
        steer(start, (cordons) => this.predict(cordons), isAcceptable, mostCordons);
      const steered = (holding && from(holding)) ?? from({ decision: this.unsteered, cordons: [] });
      if (steered) return steered;
      obstacle = [...allowed].slice(0, MOST_CORDONS).some(isAcceptable)
        ? 'would be sent elsewhere by the scheduler, even with cordons to steer it'
        : 'would break a placement rule on every node that has room';
    }
    return obstacle;
  }

  private candidates(): number[] {
    const { state, snapshot } = this.sandbox;
    const home = state.node(this.pod.nodeName);
    const zone = home && domainOf(home, ZONE_LABEL);
    const silent = new Set(state.list('NodeSilence').map(({ name }) => name));
    return Array.from(this.unsteered.feasible).filter((index) => {
      const node = snapshot.nodes[index] as Node;
      const isInReach = !this.staysInZone || domainOf(node, ZONE_LABEL) === zone;
      return node.name !== home?.name && isHealthy(node) && !silent.has(node.name) && isInReach;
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

  /** The old pod keeps its requests and its anti-affinity meanwhile, unless its controller waits for it to go. */
  private predict(cordons: readonly number[]): Decision {
    const { sandbox, pod } = this;
    const rollBack = sandbox.checkpoint();
    for (const index of cordons) sandbox.setCordoned(sandbox.snapshot.nodes[index] as Node, true);
    const successor = successorOf(sandbox, pod);
    const lingers = this.startsReplacementFirst || successionOf(sandbox.state, pod) === 'AT_ONCE';
    const { [TEMPLATE_HASH_LABEL]: _, ...labels } = pod.labels;
    if (lingers)
      sandbox.put(this.startsReplacementFirst ? { ...pod, labels, owner: undefined } : terminating(sandbox.state, pod));
    let decision = lingers ? sandbox.decide(successor) : undefined;
    // A replacement that finds no room waits for the old pod to go, unless it can preempt instead.
    if (!decision || (decision.best.length === 0 && !this.startsReplacementFirst && !preempts(decision))) {
      removePod(sandbox, pod);
      decision = sandbox.decide(successor);
    }
    rollBack();
    return decision;
  }
}
