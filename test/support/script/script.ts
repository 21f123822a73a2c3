import { historyOfLines } from '../history.js';
import { type NodeOptions, nodeManifest, type PodOptions, podTemplate, stamp } from './manifests.js';
import { ScriptedNode } from './node.js';
import { ScriptedObject } from './object.js';
import { ScriptedPod } from './pod.js';
import { ScriptedWorkload, type WorkloadOptions } from './workload.js';

const START_MS = Date.parse('2026-01-01T00:00:00Z');
const LEASE_MS = 10_000;

/** `web`, or `other/web`. */
function identityOf(spelling: string) {
  const [name = '', namespace = 'shop'] = spelling.split('/').reverse();
  return { name, namespace };
}

/**
 * Writes a recording. Nothing happens unless the script says so, except that living nodes renew their Leases.
 * Objects are in the namespace `shop` unless named `other/web`.
 *
 *   const script = new Script();
 *   const [a] = script.nodes('a', 'b');
 *   const web = script.deployment('web', { on: ['a', 'b'] });
 *   script.wait(60);
 *   a.cordon();
 *   web.pod('a').delete('EvictionByEvictionAPI');
 *   web.run('b');
 *   const history = await script.wait(60).history();
 */
export class Script {
  readonly lines: any[] = [];
  nowMs = START_MS;
  /** Those that exist. */
  readonly pods = new Set<ScriptedPod>();
  private readonly allNodes: ScriptedNode[] = [];
  private readonly existing = new Map<string, object>();
  private uids = 0;

  /** The clock, for `atTime`. */
  get time(): string {
    return new Date(this.nowMs).toISOString();
  }

  get stamp(): string {
    return stamp(this.nowMs);
  }

  newUid(): string {
    return `uid-${++this.uids}`;
  }

  write(type: string, manifest: any): void {
    const object = structuredClone(manifest);
    const key = `${object.kind}/${object.metadata.namespace}/${object.metadata.name}`;
    if (type === 'DELETED') this.existing.delete(key);
    else this.existing.set(key, object);
    object.metadata.resourceVersion = String(this.lines.length + 1);
    this.lines.push({ time: this.time, type, object });
  }

  /** A note of the ingester's, such as `{ type: 'GAP', from, to, kinds, reason }`. */
  note(note: object): this {
    this.lines.push({ time: this.time, ...note });
    return this;
  }

  wait(seconds: number): this {
    const endMs = this.nowMs + seconds * 1000;
    for (let tickMs = (Math.floor(this.nowMs / LEASE_MS) + 1) * LEASE_MS; tickMs <= endMs; tickMs += LEASE_MS) {
      this.nowMs = tickMs;
      for (const node of this.allNodes) node.renew();
    }
    this.nowMs = endMs;
    // The recording goes on to this moment, even when no node is left to say so.
    this.write('MODIFIED', { kind: 'Lease', metadata: { name: 'clock', namespace: 'default' } });
    return this;
  }

  add(manifest: object): ScriptedObject {
    return new ScriptedObject(this, manifest);
  }

  node(name: string, options: NodeOptions = {}): ScriptedNode {
    const node = new ScriptedNode(this, nodeManifest(name, options, this.stamp));
    this.allNodes.push(node);
    node.renew();
    return node;
  }

  nodes<const Names extends string[]>(...names: Names) {
    return names.map((name) => this.node(name)) as { [Index in keyof Names]: ScriptedNode };
  }

  addPod(metadata: object, spec: object): ScriptedPod {
    const pod = new ScriptedPod(this, { apiVersion: 'v1', kind: 'Pod', metadata, spec, status: { phase: 'Pending' } });
    this.pods.add(pod);
    return pod;
  }

  /** A pod with no owner, not yet scheduled. */
  pod(spelling: string, options: PodOptions = {}): ScriptedPod {
    const identity = identityOf(spelling);
    const { metadata, spec } = podTemplate(identity.name, options);
    return this.addPod({ ...metadata, ...identity }, spec);
  }

  deployment(spelling: string, options: WorkloadOptions): ScriptedWorkload {
    return new ScriptedWorkload(this, 'Deployment', identityOf(spelling), options);
  }

  statefulSet(spelling: string, options: WorkloadOptions): ScriptedWorkload {
    return new ScriptedWorkload(this, 'StatefulSet', identityOf(spelling), options);
  }

  daemonSet(spelling: string, options: WorkloadOptions): ScriptedWorkload {
    return new ScriptedWorkload(this, 'DaemonSet', identityOf(spelling), options);
  }

  job(spelling: string, options: WorkloadOptions): ScriptedWorkload {
    return new ScriptedWorkload(this, 'Job', identityOf(spelling), {
      ...options,
      spec: { restartPolicy: 'Never', ...options.spec },
    });
  }

  namespace(name: string): ScriptedObject {
    return this.add({ apiVersion: 'v1', kind: 'Namespace', metadata: { name }, status: { phase: 'Active' } });
  }

  service(spelling: string, selector?: Record<string, string>): ScriptedObject {
    const metadata = identityOf(spelling);
    return this.add({
      apiVersion: 'v1',
      kind: 'Service',
      metadata,
      spec: { selector: selector ?? { app: metadata.name } },
    });
  }

  /** For the pods labelled `app` with its name. */
  budget(spelling: string, spec: object): ScriptedObject {
    const metadata = identityOf(spelling);
    return this.add({
      apiVersion: 'policy/v1',
      kind: 'PodDisruptionBudget',
      metadata,
      spec: { selector: { matchLabels: { app: metadata.name } }, ...spec },
    });
  }

  history(options?: Parameters<typeof historyOfLines>[1]) {
    return historyOfLines(this.lines, options);
  }

  /** What a dump taken now would give: the objects, and no past. `keeps` chooses the kinds. */
  snapshot(keeps: (kind: string) => boolean = () => true) {
    const objects = [...this.existing.values()].filter(({ kind }: any) => kind !== 'Lease' && keeps(kind));
    return historyOfLines(objects.map((object) => ({ time: this.time, type: 'ADDED', object })));
  }
}
