import { COVERAGE_TOPIC, type Thresholds } from '../../analysis/index.js';
import {
  type Change,
  type ClusterState,
  type ConditionSpan,
  type Coverage,
  compareRefs,
  describeEdit,
  type Edit,
  type Gap,
  isStandIn,
  type Manifest,
  type Mark,
  type Model,
  type ModelOf,
  type Position,
  type Range,
  type Recording,
  type Ref,
  type Scope,
} from '../../kube/index.js';
import { isObjectChange, type LogReader } from '../../log/index.js';
import type { Entry, EntryFilter, RecordedHistory } from '../../projector/index.js';
import { withheldFields } from './narrowed-log.js';
import { answers, belongsIn } from './narrowed-state.js';
import type { Sight } from './sight.js';
import { NODE_KINDS, SHARED_KINDS } from './veil.js';

/** Why the twin missed something may name a namespace, an object or a file. */
const UNTOLD_REASON = "the twin's operators can see why";
const UNTOLD_LACK = 'What was imported was seen to be incomplete.';

type Told = Position & { readonly subject: Ref };

/** Reads on until the range's limit is met by items that are kept. */
function keptOf<Item extends Position>(
  read: (range: Range) => Item[],
  keeps: (item: Item) => boolean,
  range: Range = {},
): Item[] {
  const { limit = Infinity, newestFirst } = range;
  const kept: Item[] = [];
  for (let rest = range; ; ) {
    const found = read(rest);
    for (const item of found) if (keeps(item) && kept.length < limit) kept.push(item);
    const last = found.at(-1);
    if (!last || found.length < limit || kept.length === limit) return kept;
    rest = { ...range, ...(newestFirst ? { upTo: last.sequence - 1 } : { after: last.sequence }) };
  }
}

/**
 * A history as one caller may know it. Reasoning runs on this, so its words can hold nothing else. Models of other
 * namespaces are stand-ins; their changes, edits, conditions and manifests are absent.
 */
export class NarrowedHistory implements RecordedHistory {
  readonly cluster: string;
  readonly position: Position;
  readonly start: Position;
  readonly thresholds: Thresholds;
  readonly origin: object;

  constructor(
    private readonly whole: RecordedHistory,
    private readonly sight: Sight,
    /** Narrowed too. */
    private readonly log: LogReader,
    private readonly addedGaps: readonly Gap[] = [],
  ) {
    this.cluster = whole.cluster;
    this.position = whole.position;
    this.start = whole.start;
    this.thresholds = whole.thresholds;
    this.origin = sight;
  }

  get state(): ClusterState {
    return this.sight.veil?.state(this.whole.state) ?? this.whole.state;
  }

  at(sequence: number): RecordedHistory {
    const then = this.whole.at(sequence);
    return then === this.whole ? this : new NarrowedHistory(then, this.sight, this.log);
  }

  withGap(gap: Gap): RecordedHistory {
    return new NarrowedHistory(this.whole, this.sight, this.log, [...this.addedGaps, gap]);
  }

  positionAt(timeMs: number): Position | undefined {
    return this.whole.positionAt(timeMs);
  }

  positionFrom(timeMs: number): Position | undefined {
    return this.whole.positionFrom(timeMs);
  }

  coverage(): Coverage {
    const coverage = this.whole.coverage();
    const gaps = this.sight.veil ? coverage.gaps.map((gap) => ({ ...gap, reason: UNTOLD_REASON })) : coverage.gaps;
    return { ...coverage, gaps: [...gaps, ...this.addedGaps] };
  }

  recording(): Recording {
    const { veil } = this.sight;
    const recording = this.whole.recording();
    if (!veil) return recording;
    const { partial, served, serverVersion, clockWarning } = recording;
    const namespaces = recording.namespaces?.filter((namespace) => veil.isGranted(namespace));
    const omissions = recording.omissions?.map(({ kind }) => ({ kind, reason: UNTOLD_REASON }));
    return { partial, served, serverVersion, clockWarning, namespaces, omissions };
  }

  manifestOf(model: Model): Manifest | undefined {
    // Kubernetes publishes these to everyone, as its API's description.
    if (model.kind === 'CustomResourceDefinition') return this.whole.manifestOf(model);
    if (isStandIn(model) || !this.sight.mayList(model.kind, model.namespace)) return undefined;
    const record = this.whole.manifestOf(model) && this.log.get(model.sequence);
    return record && isObjectChange(record) ? record.object : undefined;
  }

  change(sequence: number): Change | undefined {
    const change = this.whole.change(sequence);
    return change && this.narrowed(change);
  }

  changesTo<Kind extends string>(ref: Ref<Kind>, range?: Range): Change<ModelOf<Kind>>[] {
    const read = (part: Range): Change<ModelOf<Kind>>[] =>
      this.whole.changesTo(this.realRef(ref), part).map((change) => this.narrowed(change));
    return keptOf(read, (change) => this.answers(change, ref), range);
  }

  changesIn<Member extends Model>(wanted: readonly Scope<Member>[], range?: Range): Change<Member>[] {
    const { veil } = this.sight;
    if (!veil) return this.whole.changesIn(wanted, range);
    const real = wanted.map((scope) => veil.standIns.real(scope));
    const tests = wanted.map((scope) => belongsIn(scope, veil));
    const read = (part: Range): Change<Member>[] => this.whole.changesIn(real, part).map((each) => this.narrowed(each));
    return keptOf(read, ({ model }) => tests.some((belongs) => belongs(model)), range);
  }

  lastSeenIn<Member extends Model>(scope: Scope<Member>, since?: number): Change<Member>[] {
    const { veil } = this.sight;
    if (!veil) return this.whole.lastSeenIn(scope, since);
    const belongs = belongsIn(scope, veil);
    return this.whole
      .lastSeenIn(veil.standIns.real(scope), since)
      .map((change) => this.narrowed(change))
      .filter(({ model }) => belongs(model))
      .sort((a, b) => compareRefs(a.model, b.model) || a.sequence - b.sequence);
  }

  lastSeen<Kind extends string>(ref: Ref<Kind>, uid?: string): Change<ModelOf<Kind>> | undefined {
    const real = this.whole.lastSeen(this.realRef(ref), this.sight.veil?.standIns.real(uid) ?? uid);
    const last = real && this.narrowed(real);
    return last && this.answers(last, ref) ? last : undefined;
  }

  editsOf(ref: Ref, range?: Range): Edit[] {
    return this.shown((part) => this.whole.editsOf(ref, part), range).map((edit) => this.narrowedEdit(edit));
  }

  editsIn(namespace: string | undefined, range?: Range): Edit[] {
    return this.editsWithin(this.confined({ namespace }, SHARED_KINDS), range);
  }

  edits(filter: EntryFilter, range?: Range): Edit[] {
    return this.editsWithin(this.confined(filter), range);
  }

  countEdits(filter: EntryFilter, range?: Range): number {
    const confined = this.confined(filter);
    if (!this.sight.veil?.hasForerunners) return this.whole.countEdits(confined, range);
    return this.shown((part) => this.whole.edits(confined, part), range).length;
  }

  marks<Data>(topic: string, key: string | undefined, range?: Range): Mark<Data>[] {
    const { veil } = this.sight;
    if (!veil) return this.whole.marks(topic, key, range);
    return this.whole.marks<Data>(topic, veil.standIns.real(key), range).map((mark) => ({
      ...mark,
      key: key ?? mark.key,
      data:
        topic === COVERAGE_TOPIC
          ? ((mark.data as string[]).slice(0, 1).fill(UNTOLD_LACK) as Data)
          : veil.within(mark.data, mark.sequence),
    }));
  }

  conditions(filter?: Parameters<RecordedHistory['conditions']>[0]): ConditionSpan[] {
    const { veil } = this.sight;
    if (!veil) return this.whole.conditions(filter);
    return this.whole.conditions(filter).flatMap((span) => {
      const { subject, onset, facts } = span.condition;
      if (!veil.shows(subject, onset.sequence)) return [];
      const own = veil.within(facts, span.from.sequence);
      return own === facts ? span : { ...span, condition: { ...span.condition, facts: own } };
    });
  }

  entries(filter: EntryFilter, range?: Range): Entry[] {
    const confined = this.confined(filter);
    return this.shown((part) => this.whole.entries(confined, part), range);
  }

  countEntries(filter: EntryFilter, range?: Range): number {
    if (this.sight.veil?.hasForerunners) return this.entries(filter, range).length;
    return this.whole.countEntries(this.confined(filter), range);
  }

  netEntries(filter: EntryFilter, since: number): Entry[] {
    return this.shown(() => this.whole.netEntries(this.confined(filter), since));
  }

  timeline(ref: Ref, uid: string): Entry[] {
    return this.shown(() => this.whole.timeline(ref, uid));
  }

  events(namespace?: string, about?: readonly Ref[]): Entry[] {
    return this.shown(() => this.whole.events(namespace, about));
  }

  currentEntry(ref: Ref): Entry | undefined {
    return this.shown(() => [this.whole.currentEntry(ref) ?? []].flat())[0];
  }

  private realRef<Kind extends string>(ref: Ref<Kind>): Ref<Kind> {
    return this.sight.veil?.standIns.realRef(ref) ?? ref;
  }

  private answers({ model }: Change, asked: Ref): boolean {
    return !this.sight.veil || answers(model, asked, this.sight.veil);
  }

  private narrowed<Of extends Model>(change: Change<Of>): Change<Of> {
    const { veil } = this.sight;
    if (!veil) return change;
    const model = veil.model(change.model);
    const before = change.before && veil.model(change.before);
    const actor = isStandIn(model) ? undefined : veil.userBehind(model, change.actor);
    if (model === change.model && before === change.before && actor === change.actor) return change;
    return { ...change, model, before, actor };
  }

  private narrowedEdit(whole: Edit): Edit {
    const { subject, user } = whole;
    const edit = user && this.sight.veil ? { ...whole, user: this.sight.veil.userBehind(subject, user) } : whole;
    if (edit.fields.length === 0 || this.sight.mayList(subject.kind, subject.namespace)) return edit;
    const outline = { ...edit, fields: withheldFields(subject, edit.fields), gesture: undefined };
    return { ...outline, summary: describeEdit(outline) };
  }

  private editsWithin(confined: EntryFilter, range?: Range): Edit[] {
    return this.shown((part) => this.whole.edits(confined, part), range).map((edit) => this.narrowedEdit(edit));
  }

  /** Of other cluster-wide kinds, only those that are asked for by name and may be listed. */
  private confined(filter: EntryFilter, sharedKinds: readonly string[] = NODE_KINDS): EntryFilter {
    const { veil } = this.sight;
    if (!veil) return filter;
    const listable = filter.kinds?.filter((kind) => kind !== 'Namespace' && this.sight.mayList(kind, undefined)) ?? [];
    return { ...filter, within: { namespaces: veil.namespaces, clusterKinds: [...sharedKinds, ...listable] } };
  }

  private shown<Item extends Told>(read: (range: Range) => Item[], range?: Range): Item[] {
    const { veil } = this.sight;
    return keptOf(read, ({ subject, sequence }) => veil?.shows(subject, sequence) ?? true, range);
  }
}
