// Upstream: pkg/controller/daemon/{daemon_controller,update}.go, and util/daemonset_util.go for the tolerations.
import {
  type ClusterState,
  groupBy,
  isActive,
  isFinished,
  isReady,
  isTolerated,
  keyOf,
  type Node,
  type Pod,
  type PodSpec,
  podsOf,
  type Ref,
  repellingTaint,
  resolveCount,
  selectsNode,
  type Toleration,
} from '../../kube/index.js';
import type { Aftermath } from '../aftermath.js';
import { type Blueprint, blueprintOf } from './blueprint.js';
import { REVISION_LABEL, Rollout, type Standing, type Terms } from './rollout.js';

function tolerationsOf(effect: string, ...names: string[]): Toleration[] {
  return names.map((name) => ({ key: `node.kubernetes.io/${name}`, operator: 'Exists', effect }));
}

const DAEMON_TOLERATIONS: readonly Toleration[] = [
  ...tolerationsOf('NoExecute', 'not-ready', 'unreachable'),
  ...tolerationsOf('NoSchedule', 'disk-pressure', 'memory-pressure', 'pid-pressure', 'unschedulable'),
];

export function pinnedTo(spec: PodSpec, name: string): PodSpec {
  return {
    ...spec,
    requiredNodeTerms: [{ labels: [], fields: [{ key: 'metadata.name', operator: 'In', values: [name] }] }],
  };
}

function targetOf({ nodeName, spec }: Pod): string | undefined {
  return nodeName ?? spec.requiredNodeTerms?.[0]?.fields[0]?.values[0];
}

/** One node that should run the daemon. */
interface Post {
  readonly nodeName: string;
  readonly newest?: Pod;
  readonly old?: Pod;
  readonly isEmpty: boolean;
}

export class DaemonSetRollout extends Rollout {
  private readonly blueprint: Blueprint | undefined;
  private readonly rules: PodSpec | undefined;

  constructor(state: ClusterState, workload: Ref, terms: Terms) {
    super(workload, terms);
    this.blueprint = blueprintOf(state, terms, podsOf(state, workload).filter(isActive));
    const spec = this.blueprint?.spec;
    this.rules = spec && {
      ...spec,
      requiredNodeTerms: terms.template?.spec.requiredNodeTerms,
      tolerations: [...DAEMON_TOLERATIONS, ...(spec.tolerations ?? [])],
    };
  }

  get limit(): string {
    return this.terms.maxSurge
      ? `maxSurge is ${this.terms.maxSurge}`
      : `maxUnavailable is ${this.terms.maxUnavailable ?? 1}`;
  }

  advance(aftermath: Aftermath): void {
    const { state } = aftermath;
    const pods = this.podsByNode(state);
    for (const [nodeName, onNode] of pods) {
      const node = state.node(nodeName);
      if (node && !this.mayStayOn(node))
        for (const pod of onNode.filter(isActive)) this.retire(aftermath, pod, 'its node is no longer chosen');
    }
    const posts = this.posts(state, pods);
    for (const { nodeName, isEmpty } of posts) if (isEmpty) this.createOn(aftermath, nodeName);
    if (this.terms.strategy === 'OnDelete') return;
    const surge = resolveCount(this.terms.maxSurge ?? 0, posts.length, Math.ceil);
    if (surge > 0) this.surgeThrough(aftermath, posts, surge);
    else this.replaceInPlace(aftermath, posts);
  }

  standing(state: ClusterState): Standing {
    const posts = this.posts(state, this.podsByNode(state));
    const current = posts.flatMap(({ newest }) => newest ?? []);
    const outdated = posts.flatMap(({ old }) => old ?? []);
    return this.terms.strategy === 'OnDelete' && outdated.length > 0
      ? {
          wanted: posts.length,
          current: [...current, ...outdated],
          outdated: [],
          restraint: 'its strategy is OnDelete',
        }
      : { wanted: posts.length, current, outdated };
  }

  private replaceInPlace(aftermath: Aftermath, posts: readonly Post[]): void {
    const most = resolveCount(this.terms.maxUnavailable ?? 1, posts.length, Math.ceil) || 1;
    const serves = ({ newest, old }: Post): boolean => [newest, old].some((pod) => pod && isReady(pod));
    let left = most - posts.filter((post) => !serves(post)).length;
    for (const { old } of posts)
      if (old && (!isReady(old) || left-- > 0)) this.retire(aftermath, old, 'removed by the rollout');
  }

  private surgeThrough(aftermath: Aftermath, posts: readonly Post[], surge: number): void {
    let left = surge - posts.filter(({ newest, old }) => newest && old && !isReady(newest)).length;
    for (const { nodeName, newest, old } of posts) {
      if (!old) continue;
      if (newest && (isReady(newest) || !isReady(old))) this.retire(aftermath, old, 'removed by the rollout');
      else if (!newest && (!isReady(old) || left-- > 0)) this.createOn(aftermath, nodeName);
    }
  }

  private podsByNode(state: ClusterState): Map<string | undefined, Pod[]> {
    return groupBy(
      podsOf(state, this.workload).filter((pod) => !isFinished(pod)),
      targetOf,
    );
  }

  private posts(state: ClusterState, podsByNode: ReadonlyMap<string | undefined, Pod[]>): Post[] {
    const { updateRevision } = this.terms;
    const isNewest = ({ labels }: Pod): boolean => !updateRevision || labels[REVISION_LABEL] === updateRevision;
    return state
      .nodes()
      .filter((node) => this.rules && this.mayStayOn(node) && !repellingTaint(this.rules, node))
      .map(({ name }) => {
        const pods = podsByNode.get(name) ?? [];
        const active = pods.filter(isActive);
        const old = active.find((pod) => !isNewest(pod));
        return { nodeName: name, newest: active.find(isNewest), old, isEmpty: pods.length === 0 };
      });
  }

  private mayStayOn(node: Node): boolean {
    const { rules } = this;
    return (
      !rules ||
      (selectsNode(rules, node) && node.taints.every((each) => each.effect !== 'NoExecute' || isTolerated(rules, each)))
    );
  }

  private slotOn(nodeName: string | undefined): string {
    return `${keyOf(this.workload)} ${nodeName}`;
  }

  private retire(aftermath: Aftermath, pod: Pod, reason: string): void {
    aftermath.retire(pod, reason, this.slotOn(targetOf(pod)));
  }

  private createOn(aftermath: Aftermath, nodeName: string): void {
    const { blueprint, rules } = this;
    const pinned = blueprint && rules && { ...blueprint, spec: pinnedTo(rules, nodeName) };
    this.create(aftermath, pinned, { slot: this.slotOn(nodeName), reason: `wanted on ${nodeName}` });
  }
}
