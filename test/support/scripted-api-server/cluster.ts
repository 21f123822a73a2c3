import { randomUUID } from 'node:crypto';
import { kindInfo, kindOf } from '../../../services/kube/index.js';
import { chance } from '../churn.js';

export interface WatchEvent {
  readonly type: 'ADDED' | 'MODIFIED' | 'DELETED';
  readonly object: any;
}

const keyOf = (kind: string, namespace: string | undefined, name: string) => `${kind}/${namespace ?? ''}/${name}`;
export const versionOf = (object: any) => Number(object.metadata.resourceVersion);

/** Numbers from 0 up to 1: the same ones for the same seed. */
export function diceOf(seed: unknown) {
  let throws = 0;
  return () => chance(`${seed} ${throws++}`);
}

/** The objects behind a scripted API server, and so the source of truth for a twin that watches it. */
export class ScriptedCluster {
  version = 100;
  /** Every change ever made, in order. */
  readonly history: WatchEvent[] = [];
  onChange: (event: WatchEvent) => void = () => {};
  private readonly live = new Map<string, any>();

  constructor() {
    this.put({ kind: 'Namespace', metadata: { name: 'kube-system' } });
  }

  objects(kind: string): any[] {
    return [...this.live.values()].filter((object) => kindOf(object) === kind);
  }

  /** Creates the object or replaces it, and returns it as stored. */
  put(manifest: any) {
    const { kind, metadata } = manifest;
    const key = keyOf(kind, metadata.namespace, metadata.name);
    const before = this.live.get(key);
    const { uid = randomUUID(), creationTimestamp = new Date().toISOString() } = before?.metadata ?? metadata;
    const object = {
      apiVersion: kindInfo(kind)?.apiVersion,
      ...manifest,
      metadata: { ...metadata, uid, creationTimestamp, resourceVersion: String(++this.version) },
    };
    this.live.set(key, object);
    this.publish({ type: before ? 'MODIFIED' : 'ADDED', object });
    return object;
  }

  delete(kind: string, namespace: string | undefined, name: string) {
    const key = keyOf(kind, namespace, name);
    const last = this.live.get(key);
    this.live.delete(key);
    const metadata = { ...last.metadata, resourceVersion: String(++this.version) };
    this.publish({ type: 'DELETED', object: { ...last, metadata } });
  }

  node(name: string) {
    const allocatable = { cpu: '8', memory: '32Gi', pods: '110' };
    const status = { allocatable, capacity: allocatable, conditions: [{ type: 'Ready', status: 'True' }] };
    return this.put({ kind: 'Node', metadata: { name, labels: { 'kubernetes.io/hostname': name } }, status });
  }

  /** A ready pod in the namespace `shop`. */
  pod(name: string, nodeName = 'node-0', labels = {}) {
    return this.put({
      kind: 'Pod',
      metadata: { namespace: 'shop', name, labels },
      spec: { nodeName, containers: [{ name: 'main', resources: { requests: { cpu: '10m', memory: '16Mi' } } }] },
      status: { phase: 'Running', conditions: [{ type: 'Ready', status: 'True' }] },
    });
  }

  renewLease(name: string, timeMs = Date.now(), leaseDurationSeconds = 40) {
    const spec = { renewTime: new Date(timeMs).toISOString(), leaseDurationSeconds };
    this.put({ kind: 'Lease', metadata: { namespace: 'kube-node-lease', name }, spec });
  }

  /** Pods and Deployments come, change and go, under names that are reused. */
  churn(steps: number, dice = diceOf(this.version)) {
    for (let step = 0; step < steps; step++) {
      const kind = dice() < 0.8 ? 'Pod' : 'Deployment';
      const name = `app-${Math.floor(dice() * 25)}`;
      const labels = { turn: String(this.version) };
      if (this.live.has(keyOf(kind, 'shop', name)) && dice() < 0.35) this.delete(kind, 'shop', name);
      else if (kind === 'Pod') this.pod(name, `node-${Math.floor(dice() * 3)}`, labels);
      else this.put({ kind, metadata: { namespace: 'shop', name, labels }, spec: { replicas: 0 } });
    }
  }

  /** The cluster as a backup taken at that version would bring it back. */
  restoredTo(version: number) {
    const restored = new ScriptedCluster();
    restored.live.clear();
    restored.version = version;
    for (const { type, object } of this.history.filter((event) => versionOf(event.object) <= version)) {
      const key = keyOf(object.kind, object.metadata.namespace, object.metadata.name);
      if (type === 'DELETED') restored.live.delete(key);
      else restored.live.set(key, object);
    }
    return restored;
  }

  private publish(event: WatchEvent) {
    this.history.push(event);
    this.onChange(event);
  }
}
