import {
  type FieldChange,
  fieldsOf,
  type Manifest,
  type Position,
  type Ref,
  refOfManifest,
  timeMsOf,
} from '../../kube/index.js';
import { type Baseline, isObjectChange, type LogReader, type LogRecord } from '../../log/index.js';
import type { Sight } from './sight.js';

const WITHHELD_ANNOTATION = 'cluster-twin/withheld';
/** A namespace's history is told in these, so their summaries need no right of their own. */
const TOLD_KINDS: readonly string[] = ['Event', 'PodMetrics', 'NodeMetrics'];
/** What the type Node shows to anyone. */
const OPEN_NODE_PATH = /^(?:spec\.(?:unschedulable|taints)|metadata\.labels)\b/;

/** Stands where a manifest would, for one who may not list its kind. */
export function withheld({ kind, apiVersion, metadata }: Manifest): Manifest {
  const { name, namespace, uid, creationTimestamp } = metadata;
  const annotations = { [WITHHELD_ANNOTATION]: 'You may not list objects of this kind.' };
  return { kind, apiVersion, metadata: { name, namespace, uid, creationTimestamp, annotations } };
}

function openPartOfNode(node: Manifest): Manifest {
  const { unschedulable, taints } = fieldsOf(node.spec);
  const { conditions, capacity, allocatable } = fieldsOf(node.status);
  const bare = withheld(node);
  const metadata = { ...bare.metadata, labels: node.metadata.labels };
  return { ...bare, metadata, spec: { unschedulable, taints }, status: { conditions, capacity, allocatable } };
}

/** Which part changed, and no more: values and keys are pieces of the manifest. */
export function withheldFields({ kind }: Ref, fields: readonly FieldChange[]): FieldChange[] {
  const isOpen = ({ path }: FieldChange): boolean => kind === 'Node' && OPEN_NODE_PATH.test(path);
  const parts = fields.flatMap((field) =>
    isOpen(field) ? [] : (/^(?:(?:spec|metadata)\.)?\w*/.exec(field.path) ?? []),
  );
  return [
    ...fields.filter(isOpen),
    ...[...new Set(parts)].map((path): FieldChange => ({ path, type: 'changed', hidden: true })),
  ];
}

/** The records of the caller's own objects. Of those whose kind it may not list, it has the outline. */
export class NarrowedLog implements LogReader {
  constructor(
    readonly whole: LogReader,
    readonly sight: Sight,
  ) {}

  last(): Position | undefined {
    return this.whole.last();
  }

  baseline(): Baseline | undefined {
    const baseline = this.whole.baseline();
    return baseline && { position: baseline.position };
  }

  read(): never {
    throw new Error('A limited caller reads the log by index, never from end to end.');
  }

  get(sequence: number): LogRecord | undefined {
    const record = this.whole.get(sequence);
    if (!record || !isObjectChange(record)) return undefined;
    const { veil } = this.sight;
    const ref = { ...refOfManifest(record.object), createdAtMs: timeMsOf(record.object.metadata.creationTimestamp) };
    if (veil && !veil.shows(ref, sequence)) return undefined;
    const isReadable = TOLD_KINDS.includes(ref.kind) || this.sight.mayList(ref.kind, ref.namespace);
    const object = isReadable ? record.object : (ref.kind === 'Node' ? openPartOfNode : withheld)(record.object);
    const fields = isReadable ? record.fields : record.fields && withheldFields(ref, record.fields);
    const user = veil ? veil.userBehind(ref, record.user) : record.user;
    return { ...record, fields, user, object: this.withoutNeighbours(object) };
  }

  /** Only in what Kubernetes wrote: the rest is the owner's own text. */
  private withoutNeighbours(object: Manifest): Manifest {
    const { veil } = this.sight;
    if (!veil) return object;
    if (object.kind === 'Event') return veil.within(object, Infinity);
    const status = veil.within(object.status, Infinity);
    return status === object.status ? object : { ...object, status };
  }
}
