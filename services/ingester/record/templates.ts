import { fieldsOf, itemsOf, type Manifest, textOf } from '../../kube/index.js';
import { digestOf } from './hidden-values.js';

const MOST_REMEMBERED = 16;

function templateDigestOf({ spec }: Manifest): string | undefined {
  const { template } = fieldsOf(spec);
  if (!template) return undefined;
  const metadata = fieldsOf(fieldsOf(template).metadata);
  // A ReplicaSet's template is its Deployment's, but for this label.
  const labels = { ...fieldsOf(metadata.labels), 'pod-template-hash': undefined };
  return digestOf(JSON.stringify({ ...template, metadata: { ...metadata, labels } }));
}

/** The pod templates that each workload has had, literals and all. Returning to one is a rollback. */
export class Templates {
  /** By uid, the present one last. */
  private readonly digests: Map<string, string[]> = new Map();

  /** Whether the workload has left its template for an earlier one. */
  see(workload: Manifest): boolean {
    const { uid } = workload.metadata;
    const digest = uid && templateDigestOf(workload);
    if (!digest) return false;
    const known = this.digests.get(uid) ?? [];
    this.digests.set(uid, [...known.filter((each) => each !== digest), digest].slice(-MOST_REMEMBERED));
    return known.includes(digest) && known.at(-1) !== digest;
  }

  /** Only from a list: on a watch, a new ReplicaSet can arrive before the edit that made it. */
  seeListed(replicaSet: Manifest): void {
    const uid = textOf(itemsOf(replicaSet.metadata.ownerReferences)[0]?.uid);
    const digest = uid && templateDigestOf(replicaSet);
    const known = this.digests.get(uid ?? '') ?? [];
    if (digest && !known.includes(digest)) this.digests.set(uid, [digest, ...known].slice(-MOST_REMEMBERED));
  }

  forget({ metadata }: Manifest): void {
    this.digests.delete(metadata.uid ?? '');
  }
}
