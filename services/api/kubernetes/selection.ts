import {
  type ClusterState,
  compareText,
  type Labels,
  type Manifest,
  matches,
  parseSelector,
  type Ref,
  refOf,
  type Selector,
  scopes,
  textMapOf,
} from '../../kube/index.js';
import type { RecordedView } from '../view.js';
import { type FieldTerm, parseFieldSelector } from './field-selector.js';
import { Manifests } from './manifests.js';
import { type Resource, resourcesIn } from './resources.js';

/** One version of an object, before its manifest is read. */
export interface Version extends Ref {
  readonly sequence: number;
  readonly labels?: Labels;
}

interface Candidate extends Version {
  /** Lists are in its order, and a page goes on after it. */
  readonly key: string;
}

const MEASURED_KINDS: Readonly<Record<string, 'Pod' | 'Node'>> = { PodMetrics: 'Pod', NodeMetrics: 'Node' };

/** So that each page of a list does not find and sort the whole again. */
const sortedLists = new WeakMap<ClusterState, Map<string, readonly Candidate[]>>();

/** The objects that a list or a watch asks for. */
export class Selection {
  readonly namespace?: string;
  readonly name?: string;
  private readonly labels: Selector;
  private readonly fields: readonly FieldTerm[];

  constructor(
    readonly resource: Resource,
    { namespace, name }: Partial<Ref>,
    query: URLSearchParams,
    private readonly isForTable: boolean,
  ) {
    this.labels = parseSelector(query.get('labelSelector') ?? '');
    this.fields = parseFieldSelector(query.get('fieldSelector') ?? '', resource);
    this.namespace = namespace ?? (this.wanted('metadata.namespace') || undefined);
    this.name = name ?? this.wanted('metadata.name');
  }

  /** All that may be selected, in order, found by an index where the selectors allow. */
  candidates(view: RecordedView): readonly Candidate[] {
    const lists = sortedLists.get(view.state) ?? new Map<string, readonly Candidate[]>();
    sortedLists.set(view.state, lists);
    const key = JSON.stringify([
      this.resource.id,
      this.namespace,
      this.name,
      this.labels,
      this.fields,
      this.isForTable,
    ]);
    const list =
      lists.get(key) ??
      this.indexed(view)
        .filter((version) => this.mayHold(view, version))
        .map((version) => ({
          ...refOf(version),
          sequence: version.sequence,
          labels: version.labels,
          key: this.keyOf(view, version),
        }))
        .sort((a, b) => compareText(a.key, b.key));
    lists.clear();
    lists.set(key, list);
    return list;
  }

  /** For a candidate. Its manifest is read only if that can matter. */
  admits({ labels }: Version, manifest: () => Manifest): boolean {
    const isDecided =
      this.fields.length === 0 && (labels || this.labels.length === 0 || this.resource.id in MEASURED_KINDS);
    return Boolean(isDecided) || this.holds(manifest());
  }

  holds(manifest: Manifest): boolean {
    return (
      matches(this.labels, textMapOf(manifest.metadata.labels)) && this.fields.every((term) => term.holds(manifest))
    );
  }

  /** As in etcd, where `a-b/x` comes before `a/x`. One table alone is in another order. */
  private keyOf({ log }: RecordedView, { namespace = '', name, sequence }: Version): string {
    if (!this.isForTable || this.resource.id !== 'FlowSchema') return `${namespace}/${name}`;
    const { spec } = JSON.parse(Manifests.of(log).at(this.resource, sequence).json);
    return `${String(spec?.matchingPrecedence).padStart(5, '0')}/${name}`;
  }

  private wanted(field: string): string | undefined {
    return this.fields.find((term) => term.field === field && term.isEqual)?.value;
  }

  private indexed(view: RecordedView): readonly Version[] {
    const { history, state } = view;
    const { resource, namespace, name } = this;
    if (name !== undefined && (namespace !== undefined || !resource.namespaced)) {
      const entry = history.currentEntry({ kind: resource.id, namespace, name });
      return entry ? [{ ...entry.subject, sequence: entry.sequence }] : [];
    }
    if (resource.id === 'Event')
      return history.events(namespace, this.subjects(view)).map(({ subject, sequence }) => ({ ...subject, sequence }));
    const node = resource.id === 'Pod' ? this.wanted('spec.nodeName') : undefined;
    return state.named(node === undefined ? scopes.kind(resource.id, namespace) : scopes.podsOn(node));
  }

  /** What the Events are about, where the selector tells. It names a kind without its group. */
  private subjects(view: RecordedView): Ref[] | undefined {
    const [kind, namespace, name] = ['kind', 'namespace', 'name'].map((field) =>
      this.wanted(`involvedObject.${field}`),
    );
    const meant = resourcesIn(view).filter((each) => each.kind === kind);
    const isPlaced = meant.every(({ namespaced }) => !namespaced || (namespace ?? this.namespace));
    if (name === undefined || meant.length === 0 || !isPlaced) return undefined;
    return meant.map(({ id, namespaced }) => ({
      kind: id,
      namespace: namespaced ? (namespace ?? this.namespace) : undefined,
      name,
    }));
  }

  private mayHold({ state }: RecordedView, version: Version): boolean {
    const { namespace, name } = version;
    if (namespace !== (this.namespace ?? namespace) || name !== (this.name ?? name)) return false;
    if (this.labels.length === 0) return true;
    const measured = MEASURED_KINDS[version.kind];
    const labels = measured ? (state.get(measured, namespace, name)?.labels ?? {}) : version.labels;
    return !labels || matches(this.labels, labels);
  }
}
