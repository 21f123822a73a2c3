import type { Ref } from './ref.js';

/** A map by kind, namespace and name. Joining the three into one key would cost more than the look-up itself. */
export class RefMap<Value> {
  private readonly kinds = new Map<string, Map<string, Map<string, Value>>>();

  get(kind: string, namespace: string | undefined, name: string): Value | undefined {
    return this.kinds
      .get(kind)
      ?.get(namespace ?? '')
      ?.get(name);
  }

  set({ kind, namespace = '', name }: Ref, value: Value): void {
    const namespaces = this.kinds.get(kind) ?? new Map<string, Map<string, Value>>();
    const names = namespaces.get(namespace) ?? new Map<string, Value>();
    if (names.size === 0) this.kinds.set(kind, namespaces.set(namespace, names));
    names.set(name, value);
  }

  delete({ kind, namespace = '', name }: Ref): void {
    const namespaces = this.kinds.get(kind);
    const names = namespaces?.get(namespace);
    if (names?.delete(name) && names.size === 0) namespaces?.delete(namespace);
  }
}
