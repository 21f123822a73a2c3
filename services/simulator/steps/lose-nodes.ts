// Upstream: pkg/controller/nodelifecycle, and pkg/controller/tainteviction.
import {
  type ClusterState,
  domainOf,
  isActive,
  isFinished,
  type Node,
  type Pod,
  podWith,
  REGION_LABEL,
  type Taint,
  tolerates,
  ZONE_LABEL,
} from '../../kube/index.js';
import type { Aftermath } from '../aftermath.js';
import { successionOf } from '../succession.js';

const UNREACHABLE = 'node.kubernetes.io/unreachable';
const EVICTING_TAINT: Taint = { key: UNREACHABLE, effect: 'NoExecute' };
const FEWEST_DOWN_FOR_DISRUPTION = 3;
const DISRUPTED_SHARE = 0.55;
const LARGEST_SMALL_ZONE = 50;

function zoneOf(node: Node): string {
  return `${domainOf(node, REGION_LABEL)}/${domainOf(node, ZONE_LABEL)}`;
}

/** By zone: why the node controller, suspecting a network fault, would evict nothing there. */
function evictionHalts(state: ClusterState, lost: ReadonlySet<string>): Map<string, string> {
  const zones = new Map<string, { down: number; total: number }>();
  for (const node of state.nodes()) {
    const { down, total } = zones.get(zoneOf(node)) ?? { down: 0, total: 0 };
    zones.set(zoneOf(node), { down: down + Number(!node.ready || lost.has(node.name)), total: total + 1 });
  }
  const isAllDown = [...zones.values()].every(({ down, total }) => down === total);
  const halts = new Map<string, string>();
  for (const [zone, { down, total }] of zones) {
    const isMostlyDown = down >= FEWEST_DOWN_FOR_DISRUPTION && down / total >= DISRUPTED_SHARE && down < total;
    if (isAllDown) halts.set(zone, 'every node is down');
    else if (isMostlyDown && total <= LARGEST_SMALL_ZONE)
      halts.set(zone, `${down} of the zone's ${total} nodes are down`);
  }
  return halts;
}

function unreachable(node: Node, sinceMs: number, evicts: boolean): Node {
  const effects = evicts ? ['NoSchedule', 'NoExecute'] : ['NoSchedule'];
  return {
    ...node,
    ready: false,
    conditions: node.conditions.map(({ type }) => ({ type, status: 'Unknown', reason: 'NodeStatusUnknown', sinceMs })),
    taints: [
      ...node.taints.filter(({ key }) => key !== UNREACHABLE),
      ...effects.map((effect) => ({ key: UNREACHABLE, effect, addedAtMs: sinceMs })),
    ],
  };
}

function staysForEver({ spec }: Pod): boolean {
  const toleration = spec.tolerations?.find((each) => tolerates(each, EVICTING_TAINT));
  return toleration !== undefined && toleration.seconds === undefined;
}

/** The nodes stop answering, and their objects stay. The result is the cluster once tolerations have run out. */
export function loseNodes(aftermath: Aftermath, nodes: readonly Node[]): void {
  const { state, sandbox } = aftermath;
  const halts = evictionHalts(state, new Set(nodes.map(({ name }) => name)));
  for (const node of nodes) {
    const halt = halts.get(zoneOf(node));
    const reason = `lost with ${node.name}`;
    sandbox.put(unreachable(node, state.position.timeMs, !halt));
    for (const pod of state.podsOn(node.name).filter((each) => !isFinished(each))) {
      const unready = podWith(pod, {
        readyCondition: false,
        containersReady: pod.containersReady || pod.readyCondition,
      });
      aftermath.shake(pod);
      if (successionOf(state, pod) === 'SAME_NODE') sandbox.put(unready);
      else if (isActive(pod) && (halt || staysForEver(pod))) {
        sandbox.put(unready);
        aftermath.outcome.block(
          pod,
          `is never evicted or replaced, because ${halt ?? 'it tolerates an unreachable node for ever'}`,
        );
      } else aftermath.delete(unready, reason);
    }
  }
  aftermath.settle();
}
