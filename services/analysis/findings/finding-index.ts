import { type ConditionSpan, groupBy, type Ref } from '../../kube/index.js';
import { spansById } from './course.js';
import type { Finding, FindingKind } from './finding.js';
import type { FindingReader } from './reader.js';

export const REACH_OTHER_NODES: readonly FindingKind[] = ['EVICTION_CASCADE', 'ANTI_AFFINITY_VIOLATED'];

const EVERYWHERE = '';

/** A namespace's name has no slash. */
function placeOf({ kind, namespace = EVERYWHERE, name }: Ref): string {
  return kind === 'Node' && namespace === EVERYWHERE ? `/${name}` : namespace;
}

function placeOfSpans([first]: readonly ConditionSpan[]): string {
  const { kind, subject } = (first as ConditionSpan).condition;
  return kind === 'BLIND' || REACH_OTHER_NODES.includes(kind as FindingKind) ? EVERYWHERE : placeOf(subject);
}

/** Findings by the node or namespace that they are about. A large cluster has thousands, so each is made when it is asked for. */
export class FindingIndex {
  private readonly byId: Map<string, ConditionSpan[]>;
  private readonly byPlace: Map<string, ConditionSpan[][]>;
  private readonly made = new Map<readonly ConditionSpan[], Finding | undefined>();

  constructor(
    private readonly reader: FindingReader,
    spans: readonly ConditionSpan[],
    private readonly since: number,
  ) {
    this.byId = spansById(spans);
    this.byPlace = groupBy([...this.byId.values()], placeOfSpans);
  }

  has(id: string): boolean {
    const spans = this.byId.get(id);
    return spans !== undefined && this.findingOf(spans) !== undefined;
  }

  all(): Finding[] {
    return [...this.byId.values()].flatMap((spans) => this.findingOf(spans) ?? []);
  }

  /** Those about these nodes, about anything in these objects' namespaces, and those that may bear on any object. */
  around(refs: readonly Ref[]): Finding[] {
    return [...new Set([EVERYWHERE, ...refs.map(placeOf)])]
      .flatMap((place) => this.byPlace.get(place) ?? [])
      .flatMap((spans) => this.findingOf(spans) ?? []);
  }

  private findingOf(spans: readonly ConditionSpan[]): Finding | undefined {
    if (!this.made.has(spans)) this.made.set(spans, this.reader.findingOf(spans, this.since));
    return this.made.get(spans);
  }
}
