import type { ApiClient } from '../ingester/index.js';
import { fieldsOf, itemsOf } from '../kube/index.js';
import { GUARD_TAINT, isGuarded } from '../planner/index.js';
import { editNode } from './node-edits.js';

export async function setGuardTaint(client: ApiClient, nodeName: string, guarded: boolean): Promise<void> {
  await editNode(client, nodeName, (node, object) => {
    if (isGuarded(node) === guarded) return undefined;
    const others = itemsOf(fieldsOf(object.spec).taints).filter(({ key }) => key !== GUARD_TAINT.key);
    return { spec: { taints: guarded ? [...others, GUARD_TAINT] : others } };
  });
}
