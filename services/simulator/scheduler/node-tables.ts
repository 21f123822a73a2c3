import { type PlacementRules, repellingTaint, selectsNode } from '../../kube/index.js';
import type { Snapshot } from './snapshot.js';

const spellings = new WeakMap<object, string>();

/** Equal for equal rules, so that workloads which share a rule share its table. */
export function spellingOf(rule: object | undefined): string {
  if (!rule) return '';
  const spelling = spellings.get(rule) ?? JSON.stringify(rule);
  spellings.set(rule, spelling);
  return spelling;
}

const serials = new WeakMap<object, number>();
let lastSerial = 0;

/** Stands for an object in the key of a table that depends on it. */
export function serialOf(object: object): number {
  if (!serials.has(object)) serials.set(object, ++lastSerial);
  return serials.get(object) as number;
}

/** 1 for each node that the `nodeSelector` and the required node affinity allow. */
export function selectedNodes(snapshot: Snapshot, { nodeSelector, requiredNodeTerms }: PlacementRules): Float64Array {
  return snapshot.nodeTable(`selected ${spellingOf(nodeSelector)} ${spellingOf(requiredNodeTerms)}`, (node) =>
    Number(selectsNode({ nodeSelector, requiredNodeTerms }, node)),
  );
}

/** 1 for each node whose taints let the pod in. */
export function toleratedNodes(snapshot: Snapshot, { tolerations }: PlacementRules): Float64Array {
  return snapshot.nodeTable(`tolerated ${spellingOf(tolerations)}`, (node) =>
    Number(!repellingTaint({ tolerations }, node)),
  );
}
