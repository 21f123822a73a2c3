import type { ApiClient } from '../ingester/index.js';
import { fieldsOf, itemsOf } from '../kube/index.js';
import { GUARD_TAINT, isGuarded, isGuardedRightly, isGuardKey } from '../planner/index.js';
import { editNode } from './node-edits.js';

export async function setGuardTaint(client: ApiClient, nodeName: string, guarded: boolean): Promise<void> {
  await editNode(client, nodeName, (node, object) => {
    if (guarded ? isGuardedRightly(node) : !isGuarded(node)) return undefined;
    const others = itemsOf(fieldsOf(object.spec).taints).filter(({ key }) => !isGuardKey(key));
    return { spec: { taints: guarded ? [...others, GUARD_TAINT] : others } };
  });
}
