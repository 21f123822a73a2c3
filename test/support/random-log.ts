import fc from 'fast-check';
import type { LogRecord } from '../../services/log/index.js';

const START_MS = Date.parse('2026-01-01T00:00:00Z');
const iso = (timeMs: number) => new Date(timeMs).toISOString();

const step = fc.record({
  what: fc.constantFrom(
    'pod',
    'pod',
    'pod',
    'pod',
    'pod',
    'pod',
    'node',
    'deployment',
    'event',
    'silence',
    'gap',
    'tick',
  ),
  index: fc.nat(7),
  node: fc.nat(3),
  remove: fc.nat(3).map((n) => n === 0),
  flag: fc.boolean(),
  rare: fc.nat(7).map((n) => n === 0),
  listed: fc.nat(5).map((n) => n === 0),
  waitMs: fc.constantFrom(0, 0, 10, 900, 6000, 45_000, 400_000),
});

type Step = typeof step extends fc.Arbitrary<infer Value> ? Value : never;

function podOf({ index, node, flag, rare, remove }: Step, timeMs: number) {
  const app = `app-${index % 2}`;
  const term = { topologyKey: 'kubernetes.io/hostname', labelSelector: { matchLabels: { app } } };
  return {
    kind: 'Pod',
    metadata: {
      name: `pod-${index}`,
      namespace: `space-${index % 2}`,
      labels: { app, 'pod-template-hash': 'abc' },
      ownerReferences: [{ kind: 'ReplicaSet', name: `${app}-abc`, uid: app, controller: true }],
      ...(rare && { deletionTimestamp: iso(timeMs + 30_000) }),
    },
    spec: {
      ...(node < 3 && { nodeName: `node-${node}` }),
      ...(index % 2 && { affinity: { podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [term] } } }),
      containers: [{ name: 'main', resources: { requests: { cpu: '1', memory: '1Gi' } } }],
    },
    status: {
      phase: node < 3 ? 'Running' : 'Pending',
      conditions: [
        { type: 'Ready', status: flag && node < 3 ? 'True' : 'False', lastTransitionTime: iso(timeMs) },
        ...(node === 3 ? [{ type: 'PodScheduled', status: 'False', reason: 'Unschedulable' }] : []),
        ...(rare || remove
          ? [
              {
                type: 'DisruptionTarget',
                status: 'True',
                reason: flag ? 'EvictionByEvictionAPI' : 'PreemptionByScheduler',
              },
            ]
          : []),
      ],
    },
  };
}

function objectOf(each: Step, timeMs: number): any {
  const { what, index, node, flag, rare } = each;
  const namespace = `space-${index % 2}`;
  if (what === 'pod') return podOf(each, timeMs);
  if (what === 'deployment')
    return { kind: 'Deployment', metadata: { name: `app-${index % 2}`, namespace }, spec: { replicas: node } };
  if (what === 'event') {
    const involvedObject = { kind: 'Pod', namespace, name: `pod-${index}` };
    return {
      kind: 'Event',
      metadata: { name: `event-${index}`, namespace },
      involvedObject,
      reason: flag ? 'Started' : 'BackOff',
    };
  }
  return {
    kind: 'Node',
    metadata: { name: `node-${node % 3}`, labels: { 'kubernetes.io/hostname': `node-${node % 3}` } },
    spec: { unschedulable: rare },
    status: {
      allocatable: { cpu: '3', memory: '3Gi', pods: '10' },
      conditions: [{ type: 'Ready', status: flag || index > 2 ? 'True' : 'Unknown' }],
    },
  };
}

function recordsOf(steps: Step[]): LogRecord[] {
  const uids = new Map<string, string>();
  let timeMs = START_MS;
  let gapFromMs: number | undefined;
  return steps.map((each, at): LogRecord => {
    timeMs += each.waitMs;
    const position = { sequence: at + 1, timeMs };
    const node = `node-${each.node % 3}`;
    if (each.what === 'tick') return { ...position, type: 'WATCHING' };
    if (each.what === 'silence') {
      return each.flag
        ? { ...position, type: 'NODE_SILENT', node, lastHeardMs: timeMs - 25_000 }
        : { ...position, type: 'NODE_HEARD', node };
    }
    if (each.what === 'gap') {
      const note = { type: 'GAP', fromMs: gapFromMs ?? timeMs, kinds: ['Pod'], reason: 'test' } as const;
      const closing = gapFromMs !== undefined;
      gapFromMs = closing ? undefined : timeMs;
      return { ...position, ...note, ...(closing && { toMs: timeMs }) };
    }
    const object = objectOf(each, timeMs);
    const key = `${object.kind}/${object.metadata.name}`;
    const type = !uids.has(key) ? 'ADDED' : each.remove ? 'DELETED' : 'MODIFIED';
    object.metadata.uid = uids.get(key) ?? `uid-${at}`;
    if (type === 'DELETED') uids.delete(key);
    else uids.set(key, object.metadata.uid);
    return { ...position, type, object, ...(each.listed && { listed: true }) };
  });
}

/** A small cluster's disorderly log: names are reused, children precede owners, lists mix with watches. */
export const randomLog = fc.array(step, { minLength: 20, maxLength: 400, size: 'max' }).map(recordsOf);
