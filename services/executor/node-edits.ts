import { type ApiClient, hasStatus, pathOf } from '../ingester/index.js';
import { type Fields, fieldsOf, type Node, nodeRef } from '../kube/index.js';
import { liveModelOf, unlessAbsent } from './live-cluster.js';

const MOST_CONFLICTS = 8;

export async function readNode(client: ApiClient, name: string): Promise<Node | undefined> {
  const object = await unlessAbsent(client.get(pathOf(nodeRef(name))));
  return object && liveModelOf<Node>(object);
}

/** Patches a node only as it was when `patchFor` saw it, so that nobody else's change is lost. Says whether it wrote. */
export async function editNode(
  client: ApiClient,
  name: string,
  patchFor: (node: Node, object: Fields) => Fields | undefined,
): Promise<boolean> {
  const path = pathOf(nodeRef(name));
  for (let conflicts = 0; ; conflicts++) {
    const object = await unlessAbsent(client.get(path));
    const patch = object && patchFor(liveModelOf<Node>(object), object);
    if (!object || !patch) return false;
    const { resourceVersion } = fieldsOf(object.metadata);
    try {
      await client.patch(path, { ...patch, metadata: { ...fieldsOf(patch.metadata), resourceVersion } });
      return true;
    } catch (error) {
      if (!hasStatus(error, 409) || conflicts === MOST_CONFLICTS) throw error;
    }
  }
}
