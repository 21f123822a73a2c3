export const START_MS = Date.parse('2026-01-01T00:00:00Z');
export const HOST = 'kubernetes.io/hostname';
export const ZONE = 'topology.kubernetes.io/zone';

const stampOf = (timeMs: number) => new Date(timeMs).toISOString().replace(/\.\d+Z/, 'Z');
export const LONG_AGO = stampOf(START_MS - 86_400_000);

export const times = <Item>(count: number, make: (index: number) => Item) =>
  Array.from({ length: count }, (_, index) => make(index));

const ownedBy = ({ apiVersion, kind, metadata: { name, uid } }: any) => [
  { apiVersion, kind, name, uid, controller: true },
];

export const templateOf = (app: string, spec: object = {}) => ({
  metadata: { labels: { app } },
  spec: {
    containers: [{ name: 'c', image: 'r/x:1', resources: { requests: { cpu: '100m', memory: '256Mi' } } }],
    restartPolicy: 'Always',
    ...spec,
  },
});

/** Writes a history of bare manifests, in time that follows its length. Objects are edited in place. */
export class Stage {
  readonly lines: string[] = [];
  nowMs = START_MS;
  private made = 0;

  get stamp(): string {
    return stampOf(this.nowMs);
  }

  write(type: string, object: any, afterMs = 0): any {
    this.nowMs += afterMs;
    object.metadata.resourceVersion = String(1000 + this.lines.length);
    this.lines.push(JSON.stringify({ time: new Date(this.nowMs).toISOString(), type, object }));
    return object;
  }

  wait(seconds: number): void {
    this.write('BOOKMARK', { kind: 'Pod', metadata: {} }, seconds * 1000);
  }

  add(apiVersion: string, kind: string, { owner, ...metadata }: any, rest: object): any {
    const uid = `00000000-0000-4000-8000-${String(++this.made).padStart(12, '0')}`;
    const ownerReferences = owner && ownedBy(owner);
    const whole = { uid, creationTimestamp: LONG_AGO, ownerReferences, ...metadata };
    return this.write('ADDED', { apiVersion, kind, metadata: whole, ...rest });
  }

  edit(object: any, change: object = {}, afterMs = 0): any {
    return this.write('MODIFIED', Object.assign(object, change), afterMs);
  }

  /** A new generation, written by `kubectl edit`. */
  editSpec(object: any, change: (spec: any) => void): void {
    change(object.spec);
    object.metadata.generation = (object.metadata.generation ?? 1) + 1;
    this.edit(object);
  }

  condition(type: string, status: string, reason?: string, lastTransitionTime = this.stamp) {
    return { type, status, reason, lastTransitionTime };
  }

  /** Does not write the object. */
  setCondition(object: any, type: string, status: string, reason?: string): any {
    const others = object.status.conditions.filter((each: any) => each.type !== type);
    object.status.conditions = [...others, this.condition(type, status, reason)];
    return object;
  }

  namespace(name: string): void {
    this.add('v1', 'Namespace', { name }, { status: { phase: 'Active' } });
  }

  nodes(count: number, specOf: (index: number) => object = () => ({}), first = 0): any[] {
    const capacity = { cpu: '32', memory: '128Gi', pods: '110' };
    return times(count, (offset) => {
      const index = first + offset;
      const name = `node-${index}`;
      const conditions = [
        this.condition('MemoryPressure', 'False', 'KubeletHasSufficientMemory', LONG_AGO),
        this.condition('Ready', 'True', 'KubeletReady', LONG_AGO),
      ];
      const status = { capacity, allocatable: capacity, conditions };
      const labels = { [HOST]: name, [ZONE]: `z${index % 3}` };
      return this.add('v1', 'Node', { name, labels }, { spec: specOf(index), status });
    });
  }

  pressure(node: any, holds = true): void {
    this.edit(this.setCondition(node, 'MemoryPressure', holds ? 'True' : 'False'));
  }

  /** The node is lost or back, and its pods are marked so. */
  reach(node: any, pods: any[], isUp: boolean): void {
    const taints = isUp ? [] : [{ key: 'node.kubernetes.io/unreachable', effect: 'NoExecute', timeAdded: this.stamp }];
    this.setCondition(node, 'Ready', isUp ? 'True' : 'Unknown', isUp ? 'KubeletReady' : 'NodeStatusUnknown');
    this.edit(node, { spec: { taints } });
    for (const pod of pods) this.edit(this.setCondition(pod, 'Ready', isUp ? 'True' : 'False'));
  }

  /** A Deployment and its ReplicaSet. */
  deployment(name: string, replicas: number, podSpec: object = {}, namespace = 'shop') {
    const spec = { replicas, selector: { matchLabels: { app: name } }, template: templateOf(name, podSpec) };
    const status = { replicas, readyReplicas: replicas, availableReplicas: replicas };
    const top = this.add('apps/v1', 'Deployment', { name, namespace }, { spec, status });
    return { top, set: this.replicaSet(top) };
  }

  replicaSet(owner: any): any {
    const { name, namespace, generation = 1 } = owner.metadata;
    const { spec, status } = structuredClone(owner);
    return this.add('apps/v1', 'ReplicaSet', { name: `${name}-r${generation}`, namespace, owner }, { spec, status });
  }

  running(since = this.stamp) {
    return {
      phase: 'Running',
      startTime: since,
      conditions: ['PodScheduled', 'Ready'].map((type) => this.condition(type, 'True', undefined, since)),
      containerStatuses: [{ name: 'c', ready: true, restartCount: 0, state: { running: { startedAt: since } } }],
    };
  }

  pod(owner: any, nodeName: string | undefined, status: object, more: object = {}): any {
    const { metadata, spec } = owner.spec.template;
    const { name, namespace } = owner.metadata;
    const identity = { name: `${name}-${this.made.toString(36)}`, namespace, owner, creationTimestamp: this.stamp };
    return this.add('v1', 'Pod', { ...metadata, ...identity, ...more }, { spec: { ...spec, nodeName }, status });
  }

  /** One that has long been running on the node of this number. */
  oldPod(owner: any, node: number, more: object = {}): any {
    return this.pod(owner, `node-${node}`, this.running(LONG_AGO), { creationTimestamp: LONG_AGO, ...more });
  }

  /** One that is created, bound and ready within 10 ms. */
  newPod(owner: any, nodeName: string): any {
    const pod = this.pod(owner, undefined, { phase: 'Pending' });
    this.edit(pod, { spec: { ...pod.spec, nodeName } }, 5);
    return this.edit(pod, { status: this.running() }, 5);
  }

  terminate(pod: any, disruption?: string): void {
    Object.assign(pod.metadata, { deletionTimestamp: stampOf(this.nowMs + 30_000), deletionGracePeriodSeconds: 30 });
    this.edit(disruption ? this.setCondition(pod, 'DisruptionTarget', 'True', disruption) : pod);
  }

  /** The pod terminates, its successor starts on the same node, and it is gone. */
  replace(pod: any, owner: any, disruption?: string): any {
    this.terminate(pod, disruption);
    const next = this.newPod(owner, pod.spec.nodeName);
    this.write('DELETED', pod, 5);
    return next;
  }

  evictedStatus() {
    const message =
      'The node was low on resource: memory. Threshold quantity: 100Mi, available: 50Mi. ' +
      'Container c was using 900Mi, request is 256Mi, has larger consumption of memory. ';
    const conditions = [
      { ...this.condition('DisruptionTarget', 'True', 'TerminationByKubelet'), message },
      this.condition('Ready', 'False', 'PodFailed'),
    ];
    return { phase: 'Failed', reason: 'Evicted', message, startTime: LONG_AGO, conditions };
  }

  rejectedStatus() {
    const message = 'Pod was rejected: The node had condition: [MemoryPressure]. ';
    return { phase: 'Failed', reason: 'Evicted', message, startTime: LONG_AGO };
  }
}
