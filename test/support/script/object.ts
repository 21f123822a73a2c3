import type { Script } from './script.js';

/** An object of a scripted cluster. Each method writes the versions that Kubernetes would, and returns the object. */
export class ScriptedObject {
  constructor(
    protected readonly script: Script,
    readonly manifest: any,
  ) {
    manifest.metadata = { uid: script.newUid(), creationTimestamp: script.stamp, ...manifest.metadata };
    script.write('ADDED', manifest);
  }

  get name(): string {
    return this.manifest.metadata.name;
  }

  get namespace(): string {
    return this.manifest.metadata.namespace;
  }

  get ownerReference() {
    const { apiVersion, kind, metadata } = this.manifest;
    return { apiVersion, kind, name: metadata.name, uid: metadata.uid, controller: true };
  }

  edit(change: (manifest: any) => unknown): this {
    change(this.manifest);
    this.script.write('MODIFIED', this.manifest);
    return this;
  }

  label(labels: Record<string, string>): this {
    return this.edit(({ metadata }) => Object.assign(metadata, { labels: { ...metadata.labels, ...labels } }));
  }

  /** Replaces them all. */
  annotate(annotations: Record<string, string>): this {
    return this.edit(({ metadata }) => Object.assign(metadata, { annotations }));
  }

  event(reason: string, message: string, type = 'Warning'): this {
    const { kind, metadata } = this.manifest;
    const { name, namespace, uid } = metadata;
    const { stamp } = this.script;
    this.script.add({
      apiVersion: 'v1',
      kind: 'Event',
      metadata: { name: `${name}.${this.script.newUid()}`, namespace: namespace ?? 'default' },
      involvedObject: { kind, name, namespace, uid: kind === 'Node' ? name : uid },
      ...{ reason, message, type, count: 1, firstTimestamp: stamp, lastTimestamp: stamp },
    });
    return this;
  }

  /** The object leaves the API server. */
  remove(): this {
    this.script.write('DELETED', this.manifest);
    return this;
  }
}
