import { type PlacementRules, repellingTaint, selectsNode } from '../../kube/index.js';
import type { Likeness } from './plugin.js';
import { serialOf } from './serial.js';
import type { Snapshot } from './snapshot.js';

const MOST_RULES = 5000;
const tagsByJson = new Map<string, string>();
const tags = new WeakMap<object, string>();

/** Short, and equal for equal rules, so that workloads which share a rule share its table. */
export function tagOf(rule: object | undefined): string {
  if (!rule) return '';
  let tag = tags.get(rule);
  if (tag === undefined) {
    const json = JSON.stringify(rule);
    tag = tagsByJson.get(json) ?? String(serialOf(rule));
    if (tagsByJson.size >= MOST_RULES) tagsByJson.clear();
    tagsByJson.set(json, tag);
    tags.set(rule, tag);
  }
  return tag;
}

/** 1 for each node that the `nodeSelector` and the required node affinity allow. */
export function selectedNodes(snapshot: Snapshot, { nodeSelector, requiredNodeTerms }: PlacementRules): Float64Array {
  return snapshot.nodeTable(`selected ${tagOf(nodeSelector)} ${tagOf(requiredNodeTerms)}`, (node) =>
    Number(selectsNode({ nodeSelector, requiredNodeTerms }, node)),
  );
}

/** 1 for each node whose taints let the pod in. */
export function toleratedNodes(snapshot: Snapshot, { tolerations }: PlacementRules): Float64Array {
  return snapshot.nodeTable(`tolerated ${tagOf(tolerations)}`, (node) =>
    Number(!repellingTaint({ tolerations }, node)),
  );
}

/** 1 for each node that has all these labels. */
export function labelledNodes(snapshot: Snapshot, keys: readonly string[]): Float64Array {
  return snapshot.nodeTable(`labelled ${keys.join(' ')}`, ({ labels }) =>
    Number(keys.every((key) => Object.hasOwn(labels, key))),
  );
}

/** Of a plugin that reads only what the pods on the nodes `hosts` add up to in each domain, and who lacks the label. */
export function likenessByDomain(snapshot: Snapshot, topologyKey: string, hosts: readonly number[]): Likeness {
  const { domainOf, isByNode } = snapshot.topology(topologyKey);
  return isByNode
    ? { tables: [labelledNodes(snapshot, [topologyKey])], singled: hosts }
    : { tables: [domainOf], singled: [] };
}
