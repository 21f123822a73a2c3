import {
  type Change,
  type History,
  isFinished,
  type Node,
  nodeUsage,
  type Pod,
  type Position,
  pressuresOf,
  type Range,
  type Ref,
  scopes,
  type Usage,
} from '../../kube/index.js';
import type { NodeSampleParent } from './parents/core.js';

/** A node and what is on it, moved forward one change at a time. */
class Gauge {
  private node: Node | undefined;
  private usage: Usage | undefined;
  private readonly holders = new Map<string, Pod>();

  constructor(
    private readonly name: string,
    { state }: History,
  ) {
    this.node = state.node(name);
    this.usage = nodeUsage(state, name);
    for (const pod of state.podsOn(name)) this.hold(pod);
  }

  apply({ type, model }: Change): void {
    const exists = type !== 'DELETED';
    if (model.kind === 'Node') this.node = exists ? model : undefined;
    else if (model.kind === 'NodeMetrics') this.usage = exists ? model : undefined;
    else if (model.kind === 'Pod') {
      this.holders.delete(model.uid);
      if (exists) this.hold(model);
    }
  }

  /** Undefined while the name belongs to no node, or to another one. */
  read(uid: string): Omit<NodeSampleParent, keyof Position> | undefined {
    const { node, usage } = this;
    if (node?.uid !== uid) return undefined;
    const requested = { cpuMillis: 0, memoryBytes: 0 };
    for (const { spec } of this.holders.values()) {
      requested.cpuMillis += spec.requests.cpu ?? 0;
      requested.memoryBytes += spec.requests.memory ?? 0;
    }
    return {
      ready: node.ready,
      schedulable: !node.cordoned,
      pressures: pressuresOf(node),
      taints: node.taints.map(({ key, value, effect }) => ({ key, value, effect })),
      pods: this.holders.size,
      requested,
      usage: usage && { cpuMillis: usage.cpuMillis, memoryBytes: usage.memoryBytes },
    };
  }

  private hold(pod: Pod): void {
    if (pod.nodeName === this.name && !isFinished(pod)) this.holders.set(pod.uid, pod);
  }
}

/** The node at the start of the range, then one sample for each record that changes what a sample shows. */
export function nodeSamples(
  history: History,
  ref: Ref<'Node'>,
  uid: string,
  { after, upTo }: Range,
): NodeSampleParent[] {
  const start = history.at(after ?? history.start.sequence);
  const range = { after: start.position.sequence, upTo };
  const changes: Change[] = [
    ...history.changesTo(ref, range),
    ...history.changesTo({ kind: 'NodeMetrics', name: ref.name }, range),
    ...history.changesIn([scopes.podsOn(ref.name)], range),
  ].sort((a, b) => a.sequence - b.sequence);
  const gauge = new Gauge(ref.name, start);
  const samples: NodeSampleParent[] = [];
  let shown = '';

  function sample({ sequence, timeMs }: Position): void {
    const reading = gauge.read(uid);
    const text = JSON.stringify(reading);
    if (reading && text !== shown) samples.push({ sequence, timeMs, ...reading });
    shown = text;
  }

  sample(start.position);
  for (const change of changes) {
    gauge.apply(change);
    sample(change);
  }
  return samples;
}
