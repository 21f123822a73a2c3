import { matches, type Node, type NodeSelectorTerm } from '../../../kube/index.js';
import { mountsOf } from '../../volumes.js';
import { spellingOf } from '../node-tables.js';
import { type Filter, type Plugin, type Rejection, rejectOutright, unresolvable } from '../plugin.js';

const NAME = 'VolumeBinding';
const OUT_OF_REACH: Rejection = unresolvable(NAME, "node(s) didn't match PersistentVolume's node affinity");

/** The scheduler checks a volume's terms against the node's labels alone, so `matchFields` restricts nothing. */
function reaches(terms: readonly NodeSelectorTerm[], node: Node): boolean {
  return terms.some(({ labels, fields }) => labels.length + fields.length > 0 && matches(labels, node.labels));
}

/** A bound volume can be mounted only where its node affinity allows. */
export const volumeBinding: Plugin = {
  name: NAME,
  screen({ pod, snapshot }): Filter | undefined {
    for (const { claimName, claim } of mountsOf(snapshot.state, pod)) {
      const subject = `persistentvolumeclaim "${claimName}"`;
      if (claim?.phase === 'Lost')
        return rejectOutright(NAME, `${subject} bound to non-existent persistentvolume "${claim.volumeName ?? ''}"`);
      if (claim?.deletionDueMs !== undefined) return rejectOutright(NAME, `${subject} is being deleted`);
    }
    return undefined;
  },
  filter({ pod, snapshot }): Filter | undefined {
    const tables = mountsOf(snapshot.state, pod).flatMap(({ volume }) => {
      const terms = volume?.nodeTerms;
      return terms ? [snapshot.nodeTable(`volume ${spellingOf(terms)}`, (node) => Number(reaches(terms, node)))] : [];
    });
    if (tables.length === 0) return undefined;
    return (node) => (tables.every((reached) => reached[node]) ? undefined : OUT_OF_REACH);
  },
};
