import { setCondition } from './manifests.js';
import { ScriptedObject } from './object.js';
import type { ScriptedPod } from './pod.js';

export type Pressure = 'Memory' | 'Disk' | 'PID';

export class ScriptedNode extends ScriptedObject {
  /** While true it renews its Lease every 10 s. */
  alive = true;

  get pods(): ScriptedPod[] {
    return [...this.script.pods].filter((pod) => pod.nodeName === this.name);
  }

  condition(type: string, status: string, more: object = {}): this {
    return this.edit((node) => setCondition(node, type, status, this.script.stamp, more));
  }

  taint(key: string, effect = 'NoSchedule'): this {
    return this.edit(({ spec }) =>
      Object.assign(spec, { taints: [...spec.taints, { key, effect, timeAdded: this.script.stamp }] }),
    );
  }

  untaint(key: string): this {
    return this.edit(({ spec }) =>
      Object.assign(spec, { taints: spec.taints.filter((taint: any) => taint.key !== key) }),
    );
  }

  cordon(): this {
    return this.edit(({ spec }) => Object.assign(spec, { unschedulable: true })).taint(
      'node.kubernetes.io/unschedulable',
    );
  }

  uncordon(): this {
    return this.edit(({ spec }) => delete spec.unschedulable).untaint('node.kubernetes.io/unschedulable');
  }

  /** The condition, then the taint in a write of its own. */
  pressure(resource: Pressure, holds = true): this {
    const key = `node.kubernetes.io/${resource.toLowerCase()}-pressure`;
    this.condition(`${resource}Pressure`, holds ? 'True' : 'False');
    return holds ? this.taint(key) : this.untaint(key);
  }

  /** Its heartbeats stop. Nothing is written until `unreachable`. */
  freeze(): this {
    this.alive = false;
    return this;
  }

  /** What the node controller writes some 50 s after a freeze. */
  unreachable({ evicts = true } = {}): this {
    this.freeze().condition('Ready', 'Unknown', {
      reason: 'NodeStatusUnknown',
      message: 'Kubelet stopped posting node status.',
    });
    this.taint('node.kubernetes.io/unreachable');
    if (evicts) this.taint('node.kubernetes.io/unreachable', 'NoExecute');
    for (const pod of this.pods) pod.condition('Ready', 'False');
    return this;
  }

  thaw(): this {
    this.alive = true;
    this.renew();
    return this.condition('Ready', 'True').untaint('node.kubernetes.io/unreachable');
  }

  renew(): void {
    if (!this.alive) return;
    this.script.write('MODIFIED', {
      apiVersion: 'coordination.k8s.io/v1',
      kind: 'Lease',
      metadata: { name: this.name, namespace: 'kube-node-lease', uid: `lease-${this.name}` },
      spec: { holderIdentity: this.name, renewTime: this.script.time },
    });
  }

  usage(memory: string, cpu = '100m'): this {
    const metadata = { name: this.name };
    this.script.write('MODIFIED', {
      apiVersion: 'metrics.k8s.io/v1beta1',
      kind: 'NodeMetrics',
      metadata,
      timestamp: this.script.stamp,
      usage: { cpu, memory },
    });
    return this;
  }

  override remove(): this {
    this.freeze();
    return super.remove();
  }
}
