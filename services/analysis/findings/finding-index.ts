import { type ClusterState, type ConditionSpan, groupBy, keyOf, type Ref } from '../../kube/index.js';
import { spansById } from './course.js';
import type { Finding, FindingKind } from './finding.js';
import { type FindingReader, traitsOf } from './reader.js';

export const REACH_OTHER_NODES: readonly FindingKind[] = ['EVICTION_CASCADE', 'ANTI_AFFINITY_VIOLATED'];

/** The spans of one finding. */
type Spans = readonly ConditionSpan[];

const EVERYWHERE = '';

function conditionOf([first]: Spans): ConditionSpan['condition'] {
  return (first as ConditionSpan).condition;
}

/** A namespace's name has no slash. */
function placeOfNode(name: string): string {
  return `/${name}`;
}

/** Where a workload must be for the finding to affect it. */
function placeOf(spans: Spans): string {
  const { kind, subject } = conditionOf(spans);
  const isLocal = subject.kind === 'Node' && !REACH_OTHER_NODES.includes(kind as FindingKind);
  return subject.namespace ?? (isLocal ? placeOfNode(subject.name) : EVERYWHERE);
}

/** It bears on whatever runs on its node now, so its words need not be read. */
export function coversItsNode(finding: Finding): boolean {
  return traitsOf(finding).affectsWholeNode === true && finding.resolvedAtMs === undefined;
}

/** Findings by what they are about and by what they affect. A large cluster has thousands, so each is made when it is asked for. */
export class FindingIndex {
  private readonly byId: ReadonlyMap<string, Spans>;
  private readonly bySubject: ReadonlyMap<string, readonly Spans[]>;
  private readonly byPlace: ReadonlyMap<string, readonly Spans[]>;
  private readonly blindSpells: readonly Spans[];
  private readonly affectedByPlace = new Map<string, ReadonlyMap<string, readonly { finding: Finding }[]>>();
  private readonly made = new Map<Spans, Finding | undefined>();

  constructor(
    private readonly state: ClusterState,
    private readonly reader: FindingReader,
    spans: readonly ConditionSpan[],
    private readonly since: number,
  ) {
    this.byId = spansById(spans);
    const all = [...this.byId.values()];
    this.bySubject = groupBy(all, (own) => keyOf(conditionOf(own).subject));
    this.byPlace = groupBy(all, placeOf);
    this.blindSpells = all.filter((own) => conditionOf(own).kind === 'BLIND');
  }

  has(id: string): boolean {
    const spans = this.byId.get(id);
    return spans !== undefined && this.findingOf(spans) !== undefined;
  }

  all(): Finding[] {
    return this.findingsOf([...this.byId.values()]);
  }

  /** These bear on every object. */
  blind(): Finding[] {
    return this.findingsOf(this.blindSpells);
  }

  about(subject: Ref): Finding[] {
    return this.findingsOf(this.bySubject.get(keyOf(subject)));
  }

  /** Those whose words say that they affect the top of an owner chain, whose pods were on these nodes. */
  affecting(top: Ref, nodeNames: Iterable<string>): Finding[] {
    return [EVERYWHERE, top.namespace ?? EVERYWHERE, ...Array.from(nodeNames, placeOfNode)]
      .flatMap((place) => this.affectedIn(place).get(keyOf(top)) ?? [])
      .map(({ finding }) => finding);
  }

  private affectedIn(place: string): ReadonlyMap<string, readonly { finding: Finding }[]> {
    const known = this.affectedByPlace.get(place);
    if (known) return known;
    // Another controller under the same operator is a neighbour: its findings are its own.
    const ofOthers = this.byPlace.get(place)?.filter((own) => !this.state.controller(conditionOf(own).subject));
    const effects = this.findingsOf(ofOthers)
      .filter((finding) => finding.kind !== 'BLIND' && !coversItsNode(finding))
      .flatMap((finding) => finding.affected.map((top) => ({ top, finding })));
    const byTop = groupBy(effects, ({ top }) => keyOf(top));
    this.affectedByPlace.set(place, byTop);
    return byTop;
  }

  private findingsOf(all: readonly Spans[] = []): Finding[] {
    return all.flatMap((spans) => this.findingOf(spans) ?? []);
  }

  private findingOf(spans: Spans): Finding | undefined {
    if (!this.made.has(spans)) this.made.set(spans, this.reader.findingOf(spans, this.since));
    return this.made.get(spans);
  }
}
