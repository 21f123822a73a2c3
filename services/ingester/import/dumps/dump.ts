import { type ChangeType, kindInfo, kindOf, type Manifest, type Ref } from '../../../kube/index.js';
import type { Clues } from './dating.js';
import { Spool } from './spool.js';

export interface Stored {
  readonly object: Manifest;
}

/** What is kept in memory of an object in a dump. */
export interface DumpEntry extends Clues {
  readonly kind: string;
  readonly namespace?: string;
  readonly index: number;
  readonly resourceVersion?: string;
  /** Differs between two versions of the object. */
  readonly version: string;
  /** From `kubectl describe`, and so outranked by any manifest. A node's table gives its pods in brief. */
  readonly described?: 'in full' | 'in brief';
}

/** A change that `kubectl get --watch` printed after its opening list. */
export interface Sequel {
  readonly type: ChangeType;
  readonly entry: DumpEntry;
}

export interface Fragment {
  readonly entries: readonly DumpEntry[];
  /** A sentence that says what is missing. */
  readonly lack: string;
}

/** The objects of all the dumps of one import, which wait here until their time is known. */
export class Store {
  /** Why the other kinds that they hold are left out. */
  readonly leftOut: Map<string, string> = new Map();
  private readonly byKind: Map<string, Spool<Stored>> = new Map();

  add(stored: Stored): number {
    const kind = kindOf(stored.object);
    const spool = this.byKind.get(kind) ?? new Spool();
    this.byKind.set(kind, spool);
    return spool.add(stored);
  }

  get({ kind, index }: DumpEntry): Stored {
    return (this.byKind.get(kind) ?? new Spool<Stored>()).at(index);
  }
}

/** Where a dump shows every object of a kind, so that one it lacks is gone. */
export class Cover {
  /** Nodes whose every unfinished pod is in a table. */
  readonly describedNodes: Set<string> = new Set();
  private readonly namespacesByKind: Map<string, Set<string> | true> = new Map();

  add(kind: string, namespaces: Iterable<string> | true): void {
    const known = this.namespacesByKind.get(kind);
    if (known === true) return;
    if (namespaces === true || kindInfo(kind)?.namespaced === false) this.namespacesByKind.set(kind, true);
    else for (const namespace of namespaces) this.namespacesOf(kind).add(namespace);
  }

  /** `address` is the namespace that the list was read from, or `true` for all, where that is known. */
  addList(members: Iterable<Pick<Ref, 'kind' | 'namespace'>>, address?: string | true): void {
    const kinds = new Set<string>();
    const clusterWide = new Set<string>();
    const namespaces = new Set<string>(typeof address === 'string' ? [address] : []);
    for (const { kind, namespace } of members) {
      kinds.add(kind);
      if (!namespace && !kindInfo(kind)) clusterWide.add(kind);
      if (namespace && kind !== 'Lease') namespaces.add(namespace);
    }
    // kubectl gives objects of two namespaces only when it is asked for all.
    for (const kind of kinds)
      this.add(kind, address === true || namespaces.size > 1 || clusterWide.has(kind) || namespaces);
  }

  addAll(other: Cover): void {
    for (const [kind, namespaces] of other.namespacesByKind) this.add(kind, namespaces);
    for (const node of other.describedNodes) this.describedNodes.add(node);
  }

  includes({ kind, namespace }: Pick<Ref, 'kind' | 'namespace'>): boolean {
    const namespaces = this.namespacesByKind.get(kind);
    return namespaces === true || (namespaces?.has(namespace ?? '') ?? false);
  }

  get kinds(): string[] {
    return [...this.namespacesByKind.keys()];
  }

  private namespacesOf(kind: string): Set<string> {
    const known = this.namespacesByKind.get(kind);
    const namespaces = known instanceof Set ? known : new Set<string>();
    this.namespacesByKind.set(kind, namespaces);
    return namespaces;
  }
}

/** Objects that were read at one time: a list, a run of single objects or, once these are joined, a whole snapshot. */
export class Dump {
  /** By the key of the object. */
  readonly entries: Map<string, DumpEntry> = new Map();
  cover: Cover = new Cover();
  /** Its lists that are not whole. */
  readonly fragments: Fragment[] = [];
  readonly sequel: Sequel[] = [];
  /** The newest moment that its entries show as past, or 0. */
  pastMs: number = 0;

  constructor(readonly file: string) {}

  /** It is only a part of a list, and so covers nothing. */
  markAsFragment(lack: string): void {
    this.cover = new Cover();
    this.fragments.push({ entries: [...this.entries.values()], lack });
  }

  /** What is missing from its lists, unless another list makes up for it. */
  get lacks(): string[] {
    const open = this.fragments.filter(({ entries }) => !entries.every((entry) => this.cover.includes(entry)));
    return [...new Set(open.map(({ lack }) => lack))];
  }
}
