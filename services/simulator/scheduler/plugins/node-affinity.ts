import { matchesNodeTerm, type NodeSelectorTerm } from '../../../kube/index.js';
import { selectedNodes, tagOf } from '../node-tables.js';
import {
  type Filter,
  filterByTable,
  type Plugin,
  type Rejection,
  rejectOutright,
  type Scorer,
  scaledToLargest,
  unresolvable,
} from '../plugin.js';

const NAME = 'NodeAffinity';
const NOT_SELECTED: Rejection = unresolvable(NAME, "node(s) didn't match Pod's node affinity/selector");
const NOT_NAMED: Rejection = unresolvable(NAME, "node(s) didn't satisfy plugin(s) [NodeAffinity]");
const NOT_OF_PROFILE: Rejection = unresolvable(NAME, "node(s) didn't match scheduler-enforced node affinity");

/** The nodes that a term lists by name. Undefined when it lists none, and so may mean any. */
function namesIn({ fields }: NodeSelectorTerm): readonly string[] | undefined {
  const [first, ...others] = fields.filter(({ key, operator }) => key === 'metadata.name' && operator === 'In');
  return first?.values.filter((name) => others.every(({ values }) => values.includes(name)));
}

/**
 * `nodeSelector`, and required and preferred node affinity.
 * Upstream: pkg/scheduler/framework/plugins/nodeaffinity.
 */
export const nodeAffinity: Plugin = {
  name: NAME,
  screen({ pod, snapshot }): Filter | undefined {
    const lists = pod.spec.requiredNodeTerms?.map(namesIn);
    if (!lists?.length || lists.includes(undefined)) return undefined;
    const names = lists.flat();
    if (names.length === 0) return rejectOutright(NAME, 'pod affinity terms conflict');
    const named = new Set(names.map((name) => snapshot.indexOf(name)));
    return (node) => (named.has(node) ? undefined : NOT_NAMED);
  },
  filter({ pod: { spec }, snapshot, profile: { addedAffinity } }): Filter | undefined {
    if (!spec.nodeSelector && !spec.requiredNodeTerms && !addedAffinity) return undefined;
    const selected = filterByTable(selectedNodes(snapshot, spec), NOT_SELECTED);
    if (!addedAffinity) return selected;
    const ofProfile = selectedNodes(snapshot, addedAffinity);
    return (node, gone) => (ofProfile[node] ? selected(node, gone) : NOT_OF_PROFILE);
  },
  scorer({ pod, snapshot, profile }): Scorer | undefined {
    const own = pod.spec.preferredNodeTerms;
    const added = profile.addedAffinity?.preferredNodeTerms;
    if (!own && !added) return undefined;
    const terms = [...(own ?? []), ...(added ?? [])];
    const weights = snapshot.nodeTable(`preferred ${tagOf(own)} ${tagOf(added)}`, (node) =>
      terms.reduce((sum, { term, weight }) => sum + (matchesNodeTerm(term, node) ? weight : 0), 0),
    );
    return scaledToLargest(weights);
  },
};
