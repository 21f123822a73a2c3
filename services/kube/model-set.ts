import { groupBy } from './group-by.js';
import { Histogram } from './histogram.js';
import type { Model } from './model.js';
import { partitionPoint } from './partition-point.js';
import { compareRefs, type Ref, sameRef } from './ref.js';

/** Past this many unread edits, sorting afresh is cheaper than inserting each. */
const MOST_INSERTIONS = 16;
/** Every view adds to the cost of a write, so the oldest gives way. */
const MOST_VIEWS = 32;
/** A set that is not listed lets go of old versions once they are this many, and this share of what it holds. */
const FEWEST_STALE = 4;
const LEAST_STALE_SHARE = 0.25;
const NO_WRITES: readonly string[] = [];

function equalRank(): number {
  return 0;
}

class Departure implements Ref {
  constructor(
    readonly kind: string,
    readonly namespace: string | undefined,
    readonly name: string,
  ) {}
}

type Edit<Member> = Member | Departure;

/** What a set keeps up to date for its readers. */
export interface View<Member> {
  replace(before: Member | undefined, after: Member | undefined): void;
}

/** Names a view whose function is a closure, and so differs from call to call. */
export interface ViewName {
  readonly name: string;
  /** What the closure reads besides the member. The view is made afresh when this is another value. */
  readonly basis?: unknown;
}

/**
 * Objects, and views of them that follow each write. Only the first call of `where`, `by` or `ranked` reads the whole
 * set, so a rule can ask about a large group at every record. A view is found again by its function: pass a constant one
 * that reads only the member, or give a `ViewName`. Sets and views are live: read them before the state's next write.
 */
export class ModelSet<Member extends Model> {
  private sorted: readonly Member[] | undefined;
  /** A write only notes the edit, so a set that nobody lists is seldom sorted. */
  private edits: Edit<Member>[] | undefined;
  /** How many of the edits outdate a version that the set still holds. */
  private stale = 0;
  private growth = 0;
  private views: Map<unknown, { view: View<Member>; basis: unknown }> | undefined;
  private written: string[] | undefined;

  /** `inherited` gives the members before any write, by namespace and name. */
  constructor(private inherited?: () => readonly Member[]) {}

  static of<Member extends Model>(sorted: readonly Member[]): ModelSet<Member> {
    const set = new ModelSet<Member>();
    set.sorted = sorted;
    return set;
  }

  get size(): number {
    return (this.sorted ?? this.inherited?.() ?? []).length + this.growth;
  }

  /** By namespace and name. Unlike `list`, it copies nothing after a write. */
  get first(): Member | undefined {
    return this.least(equalRank);
  }

  /**
   * The names of the members written, come or gone since it was first asked for, so that what was derived from the set can
   * catch up. Once that would cost more than starting afresh, another array takes its place: key the result by it.
   */
  get journal(): readonly string[] {
    if (this.size === 0) return NO_WRITES;
    this.written ??= [];
    return this.written;
  }

  /** By namespace and name. The same array comes back until the next write, and never changes. */
  list(): readonly Member[] {
    const before = this.sorted ?? this.inherited?.() ?? [];
    const { edits } = this;
    if (!edits) return this.settle(before);
    return this.settle(edits.length > MOST_INSERTIONS ? merged(before, edits) : spliced(before, edits));
  }

  where(test: (member: Member) => boolean, named?: ViewName): ModelSet<Member> {
    return this.viewOf(test, named, () => new Subset(this.list(), test)).members;
  }

  /** Leaves out the members whose key is undefined. */
  by<Key>(keyOfMember: (member: Member) => Key | undefined, named?: ViewName): Partition<Key, Member> {
    return this.viewOf(keyOfMember, named, () => new Partition(this.list(), keyOfMember));
  }

  /** Lowest rank first, and equals by name. Unlike `list`, the array changes with the next write. */
  ranked(rankOf: (member: Member) => number): readonly Member[] {
    return this.viewOf(rankOf, undefined, () => new Ranking(this.list(), rankOf)).ranked;
  }

  least(rankOf: (member: Member) => number): Member | undefined {
    return this.ranked(rankOf)[0];
  }

  /** For whoever owns the set. `before` is the object's version in this set, if any. */
  replace(before: Member | undefined, after: Member | undefined): void {
    const model = after ?? before;
    if (!model) return;
    this.growth += Number(after !== undefined) - Number(before !== undefined);
    this.edits ??= [];
    this.edits.push(after ?? new Departure(model.kind, model.namespace, model.name));
    if (before) this.noteStale(this.edits);
    if (this.written && this.written.push(model.name) > this.size) this.written = undefined;
    if (this.views) for (const { view } of this.views.values()) view.replace(before, after);
  }

  /** For other sorts of view. `make` is called only when there is none of that name and basis. */
  viewOf<Kind extends View<Member>>(work: unknown, named: ViewName | undefined, make: () => Kind): Kind {
    const { name = work, basis } = named ?? {};
    this.views ??= new Map();
    const known = this.views.get(name);
    if (known && known.basis === basis) return known.view as Kind;
    if (!known && this.views.size === MOST_VIEWS) this.views.delete(this.views.keys().next().value);
    const view = make();
    this.views.set(name, { view, basis });
    return view;
  }

  private noteStale(edits: Edit<Member>[]): void {
    this.stale++;
    const held = (this.sorted?.length ?? 0) + edits.length;
    if (this.stale < Math.max(FEWEST_STALE, LEAST_STALE_SHARE * held)) return;
    // What is inherited may be a whole kind on disk, which a write must not read.
    if (this.inherited) this.edits = lastOfEachName(edits);
    else this.settle(merged(this.sorted ?? [], edits));
    this.stale = 0;
  }

  private settle(sorted: readonly Member[]): readonly Member[] {
    this.sorted = sorted;
    this.inherited = this.edits = undefined;
    this.growth = this.stale = 0;
    return sorted;
  }
}

/** Sorts its argument. The sort is stable, so the last word on each name ends its run. */
function lastOfEachName<Named extends Ref>(all: Named[]): Named[] {
  return all.sort(compareRefs).filter((each, at) => !sameRef(each, all[at + 1]));
}

function merged<Member extends Model>(before: readonly Edit<Member>[], edits: readonly Edit<Member>[]): Member[] {
  return lastOfEachName(before.concat(edits)).filter((edit): edit is Member => !(edit instanceof Departure));
}

function spliced<Member extends Model>(before: readonly Member[], edits: readonly Edit<Member>[]): Member[] {
  const after = before.slice();
  for (const edit of edits) {
    const index = partitionPoint(after, (other) => compareRefs(other, edit) < 0);
    const replaced = Number(sameRef(after[index], edit));
    if (edit instanceof Departure) after.splice(index, replaced);
    else after.splice(index, replaced, edit);
  }
  return after;
}

class Subset<Member extends Model> implements View<Member> {
  readonly members: ModelSet<Member>;

  constructor(
    all: readonly Member[],
    private readonly test: (member: Member) => boolean,
  ) {
    this.members = ModelSet.of(all.filter((member) => test(member)));
  }

  replace(before: Member | undefined, after: Member | undefined): void {
    this.members.replace(
      before && this.test(before) ? before : undefined,
      after && this.test(after) ? after : undefined,
    );
  }
}

/** A set's members by key. No part is empty. */
export class Partition<Key, Member extends Model> implements View<Member> {
  private readonly parts = new Map<Key, ModelSet<Member>>();
  private readonly sizes = new Histogram();

  constructor(
    members: readonly Member[],
    private readonly keyOfMember: (member: Member) => Key | undefined,
  ) {
    for (const [key, part] of groupBy(members, keyOfMember)) {
      if (key === undefined) continue;
      this.parts.set(key, ModelSet.of(part));
      this.sizes.add(part.length, 1);
    }
  }

  /** The number of parts. */
  get count(): number {
    return this.parts.size;
  }

  get largestSize(): number {
    return this.sizes.most;
  }

  /** Infinity without parts. */
  get smallestSize(): number {
    return this.sizes.fewest;
  }

  /** How many members would have to go for no part to be larger than this. */
  excessOver(size: number): number {
    return this.sizes.excessOver(size);
  }

  get(key: Key): ModelSet<Member> {
    return this.parts.get(key) ?? new ModelSet();
  }

  /** Their order depends on past writes, so no conclusion may depend on it. */
  entries(): [Key, ModelSet<Member>][] {
    return [...this.parts];
  }

  replace(before: Member | undefined, after: Member | undefined): void {
    const [from, to] = [before && this.keyOfMember(before), after && this.keyOfMember(after)];
    if (from !== undefined) this.edit(from, before, from === to ? after : undefined);
    if (to !== undefined && from !== to) this.edit(to, undefined, after);
  }

  private edit(key: Key, before: Member | undefined, after: Member | undefined): void {
    const part = this.get(key);
    if (this.parts.delete(key)) this.sizes.add(part.size, -1);
    part.replace(before, after);
    if (part.size <= 0) return;
    this.parts.set(key, part);
    this.sizes.add(part.size, 1);
  }
}

class Ranking<Member extends Model> implements View<Member> {
  readonly ranked: Member[];

  constructor(
    members: readonly Member[],
    private readonly rankOf: (member: Member) => number,
  ) {
    this.ranked = members.toSorted((a, b) => this.compare(a, b));
  }

  replace(before: Member | undefined, after: Member | undefined): void {
    if (before) this.ranked.splice(this.placeOf(before), 1);
    if (after) this.ranked.splice(this.placeOf(after), 0, after);
  }

  private placeOf(member: Member): number {
    return partitionPoint(this.ranked, (other) => this.compare(other, member) < 0);
  }

  private compare(a: Member, b: Member): number {
    return this.rankOf(a) - this.rankOf(b) || compareRefs(a, b);
  }
}
