import { type Change, type Node, uniqueRefs } from '../../kube/index.js';
import type { Concern } from './assessment.js';
import type { Inquiry } from './inquiry.js';

/** The edits that took a usable node away: its deletion, or a change of any field after which it was not usable. */
export function lostNodeConcerns(isUsable: (node: Node) => boolean, reason: string, inquiry: Inquiry): Concern[] {
  const fits = (change: Change): boolean => {
    const { type, model, before = model } = change as Change<Node>;
    return type !== 'ADDED' && isUsable(before) && (type === 'DELETED' || !isUsable(model));
  };
  const nodes = uniqueRefs(inquiry.editedVersions('Node', undefined).filter(isUsable));
  return nodes.map((subject) => ({ subject, tie: 'TOUCHES', reason, fields: /./, fits }));
}
