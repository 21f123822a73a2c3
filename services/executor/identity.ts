import { type ClusterState, InputError } from '../kube/index.js';

/** A cluster has no id. These uids are made with it, or with its nodes, and never again. */
export interface Identity {
  readonly name: string;
  readonly systemNamespaceUid?: string;
  readonly nodeUids: readonly string[];
}

export function requireSameCluster(live: ClusterState, server: string, recorded: Identity): void {
  const systemNamespaceUid = live.get('Namespace', undefined, 'kube-system')?.uid;
  const nodeUids = new Set(recorded.nodeUids);
  const isSame =
    systemNamespaceUid && recorded.systemNamespaceUid
      ? systemNamespaceUid === recorded.systemNamespaceUid
      : live.nodes().some(({ uid }) => nodeUids.has(uid));
  if (isSame) return;
  throw new InputError(
    `${server} is not the cluster "${recorded.name}" that the plan is for: their uids differ. Nothing was changed. ` +
      'Choose another --context or --cluster.',
  );
}
