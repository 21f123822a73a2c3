import {
  countOf,
  formatDuration,
  isActive,
  listOf,
  type Node,
  type NodeCondition,
  nodeCondition,
  pressuresOf,
  qualifiedName,
  replicaGroupOf,
  selectsNode,
  uniqueRefs,
} from '../../../kube/index.js';
import { itself, recalled } from '../../disruptions/recall.js';
import { nodeDoubt } from '../../health/node-doubt.js';
import { isNodeBound } from '../../rules/concentration.js';
import { kubectl, plural, quoted } from '../../words.js';
import { type Assessment, assessed, type Particulars, worstFirst } from '../assessment.js';
import { type DrainHold, drainHoldsOn } from '../drain-holds.js';
import type { Inquiry } from '../inquiry.js';
import { isJoining } from '../joining.js';

type Fault = readonly [says: string, particulars: Particulars];

const PRESSURE_REMEDIES: Readonly<Record<string, string>> = {
  MemoryPressure: 'Find the pod that uses far more memory than it requests: `twin cascades` names it.',
  DiskPressure: "Free the node's disk of images, logs and emptyDir volumes, or give it a larger one.",
  PIDPressure: 'Find the pod that leaks processes, and set a pod PID limit.',
};

function lasted({ sinceMs }: NodeCondition, { nowMs }: Inquiry): string {
  return sinceMs === undefined ? '' : ` for ${formatDuration(nowMs - sinceMs)}`;
}

function faultOf(node: Node, inquiry: Inquiry): Fault | undefined {
  const ready = nodeCondition(node, 'Ready');
  const doubt = nodeDoubt(inquiry.state, node.name);
  const look = `Read ${kubectl('describe node', node)}, then the logs of its kubelet and container runtime.`;
  if (doubt?.reason === 'SILENT')
    return [
      `is lost: its kubelet has not answered for ${formatDuration(inquiry.nowMs - doubt.sinceMs)}`,
      {
        sinceMs: doubt.sinceMs,
        remedy: `Check the machine, its network and its kubelet. If it will not come back, make sure that it is powered off, then ${kubectl('delete node', node)} releases its pods.`,
        caveats: ['A dead machine and one that is cut off from the API server look the same.'],
      },
    ];
  if (ready && !node.ready)
    return [
      `has not been ready${lasted(ready, inquiry)} (${quoted(ready.message ?? ready.reason ?? 'its kubelet says so')})`,
      { sinceMs: ready.sinceMs, remedy: look },
    ];
  if (doubt) {
    const what = doubt.reason === 'KERNEL_OOM' ? 'has run out of memory' : 'has an unhealthy container runtime';
    return [
      `${what} (${quoted(doubt.evidence.summary)})`,
      { sinceMs: doubt.sinceMs, remedy: look, leads: [['OOM_KILLED', node]] },
    ];
  }
  const condition = [...pressuresOf(node), 'NetworkUnavailable', 'ReadonlyFilesystem']
    .flatMap((type) => nodeCondition(node, type) ?? [])
    .find(({ status }) => status === 'True');
  return (
    condition && [
      `has had ${condition.type}${lasted(condition, inquiry)}`,
      {
        sinceMs: condition.sinceMs,
        remedy: PRESSURE_REMEDIES[condition.type] ?? look,
        leads: [['NODE_PRESSURE', node]],
      },
    ]
  );
}

/** The workloads that wait for a node and would select this one. */
const keptWaiting = recalled(itself<Node>, ({ state }, node: Node): string | undefined => {
  const waiting = state.podsOn('').filter((pod) => pod.unscheduled && isActive(pod) && selectsNode(pod.spec, node));
  const names = uniqueRefs(waiting.map((pod) => replicaGroupOf(state, pod) ?? pod)).map(qualifiedName);
  return names.length > 0
    ? `it takes no new pods, and ${listOf(names)} ${plural(names.length, 'is', 'are')} unschedulable`
    : undefined;
});

/** Each workload that waits has such a node in its chain, and tells no aside of it: so that is worked out when read. */
function withWaiting(assessment: Assessment, node: Node, { history }: Inquiry): Assessment {
  return {
    ...assessment,
    get aside(): string | undefined {
      return keptWaiting(history, node);
    },
  };
}

/** Every drain waits while the replacement of the pod before starts. */
function linkOfHold({ pod, budget, reason, remedy }: DrainHold, inquiry: Inquiry): Assessment {
  const standing = budget && inquiry.assess(budget);
  if (standing?.verdict === 'CHANGING') return assessed(pod, 'CHANGING', reason, { cause: standing.cause });
  return assessed(pod, 'FAILING', reason, {
    cause: standing?.verdict === 'FAILING' ? (standing.cause ?? standing) : undefined,
    concerns: budget ? [{ subject: budget, tie: 'TOUCHES', reason: 'It set what the budget allows.' }] : [],
    remedy,
  });
}

function assessCordoned(node: Node, checked: readonly string[], inquiry: Inquiry): Assessment {
  const pods = inquiry.state.podsOn(node.name).filter((pod) => isActive(pod) && !isNodeBound(pod));
  const [hold] = drainHoldsOn(inquiry.state, node)
    .map((each) => linkOfHold(each, inquiry))
    .sort(worstFirst);
  const cordon = { subject: node, tie: 'TOUCHES', fields: /unschedulable$/, reason: 'It cordoned the node.' } as const;
  if (hold) {
    const says = `the drain of node ${node.name} ${hold.verdict === 'FAILING' ? 'is held' : 'waits for pods to start'}`;
    return assessed(node, hold.verdict, says, { cause: hold, checked });
  }
  const idle = assessed(
    node,
    'IDLE',
    `Node ${node.name} is ready but cordoned, with ${countOf(pods.length, 'pod')} that a drain would move`,
    {
      concerns: [cordon],
      remedy: `When it is back in service: ${kubectl('uncordon', node)}.`,
      checked,
    },
  );
  return withWaiting(idle, node, inquiry);
}

export function assessNode(node: Node, inquiry: Inquiry): Assessment {
  const checked = [
    'its conditions',
    ...(inquiry.state.covers('Lease') ? ['its heartbeat'] : []),
    ...(inquiry.state.covers('Event') ? ['kills by its kernel'] : []),
  ];
  if (isJoining(node, inquiry))
    return assessed(node, 'CHANGING', `Node ${node.name} is joining the cluster, and is not ready yet`, {
      sinceMs: node.createdAtMs,
      checked,
    });
  const fault = faultOf(node, inquiry);
  if (fault)
    return withWaiting(
      assessed(node, 'FAILING', `Node ${node.name} ${fault[0]}`, { ...fault[1], checked }),
      node,
      inquiry,
    );
  if (node.cordoned) return assessCordoned(node, checked, inquiry);
  return assessed(
    node,
    node.ready ? 'HEALTHY' : 'UNKNOWN',
    `Node ${node.name} ${node.ready ? 'is ready, and under no pressure' : 'reports no conditions'}`,
    { checked },
  );
}
