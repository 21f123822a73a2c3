import { type PodOptions, podTemplate } from './manifests.js';
import { ScriptedObject } from './object.js';
import type { ScriptedPod } from './pod.js';
import type { Script } from './script.js';

export interface WorkloadOptions extends PodOptions {
  /** Default: one for each entry of `on`. */
  replicas?: number;
  /** A ready pod is started on each of these nodes. */
  on?: string[];
  /** Merged into the controller's own spec. */
  controller?: object;
}

/** A controller that does nothing by itself: the script says which pods it makes, and where they go. */
export class ScriptedWorkload extends ScriptedObject {
  /** What its new pods name as their owner: a Deployment's newest ReplicaSet, or itself. */
  private owner: ScriptedObject = this;
  private made: ScriptedPod[] = [];

  constructor(script: Script, kind: string, metadata: { namespace: string; name: string }, options: WorkloadOptions) {
    const { on = [], replicas = on.length, controller } = options;
    const { name } = metadata;
    super(script, {
      apiVersion: kind === 'Job' ? 'batch/v1' : 'apps/v1',
      kind,
      metadata: { ...metadata, generation: 1 },
      spec: { replicas, selector: { matchLabels: { app: name } }, template: podTemplate(name, options), ...controller },
      status: kind === 'DaemonSet' ? { desiredNumberScheduled: replicas } : {},
    });
    if (kind === 'Deployment') this.addReplicaSet();
    for (const nodeName of on) this.run(nodeName);
  }

  /** Those that still exist, oldest first. */
  get pods(): ScriptedPod[] {
    return this.made.filter((pod) => this.script.pods.has(pod));
  }

  /** Its oldest active pod, on this node if one is named. */
  pod(nodeName?: string): ScriptedPod {
    return this.pods.find((pod) => pod.isActive && (nodeName === undefined || pod.nodeName === nodeName))!;
  }

  /** A new pod, not yet scheduled. A StatefulSet's takes the lowest free ordinal. */
  create(): ScriptedPod {
    const { metadata, spec } = structuredClone(this.owner.manifest.spec.template);
    let ordinal = this.manifest.kind === 'StatefulSet' ? 0 : this.made.length;
    while (this.pods.some(({ name }) => name === `${this.owner.name}-${ordinal}`)) ordinal++;
    const identity = {
      name: `${this.owner.name}-${ordinal}`,
      namespace: this.namespace,
      ownerReferences: [this.owner.ownerReference],
    };
    const pod = this.script.addPod({ ...metadata, ...identity }, spec);
    this.made.push(pod);
    return pod;
  }

  /** A new pod that is bound there and becomes ready. */
  run(nodeName: string): ScriptedPod {
    return this.create().bind(nodeName).ready();
  }

  scale(replicas: number): this {
    for (const each of new Set([this, this.owner]))
      each.edit(({ spec, status, metadata, kind }) => {
        Object.assign(spec, { replicas });
        if (kind === 'DaemonSet') Object.assign(status, { desiredNumberScheduled: replicas });
        metadata.generation++;
      });
    return this;
  }

  /** A Deployment gets a new image and a new ReplicaSet. The script removes the old pods and makes the new. */
  rollOut(): this {
    const old = this.owner;
    this.edit(({ metadata, spec }) =>
      Object.assign(spec.template.spec.containers[0], {
        image: `registry.example/${this.name}:${++metadata.generation}`,
      }),
    );
    this.addReplicaSet();
    old.edit(({ spec }) => Object.assign(spec, { replicas: 0 }));
    return this;
  }

  private addReplicaSet(): void {
    const hash = `r${this.manifest.metadata.generation}`;
    const { replicas, selector, template } = structuredClone(this.manifest.spec);
    template.metadata.labels['pod-template-hash'] = hash;
    this.owner = this.script.add({
      apiVersion: 'apps/v1',
      kind: 'ReplicaSet',
      metadata: {
        name: `${this.name}-${hash}`,
        namespace: this.namespace,
        generation: 1,
        ownerReferences: [this.ownerReference],
      },
      spec: { replicas, selector, template },
    });
  }
}
