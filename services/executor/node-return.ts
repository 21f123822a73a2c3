import { type ApiClient, hasStatus, pathOf } from '../ingester/index.js';
import { fieldsOf, type Node, textOf } from '../kube/index.js';
import { readNode } from './node-edits.js';
import type { Patience } from './patience.js';

/** A kubelet goes on renewing its Lease for the first moments of a shutdown. */
const SHUTDOWN_MS = 15_000;
/** By then the node controller has marked a silent node: its grace period is 40 or 50 s. */
const NOTICED_MS = SHUTDOWN_MS + 60_000;

function isBack({ ready, taints }: Node): boolean {
  return ready && !taints.some(({ key }) => /^node\.kubernetes\.io\/(not-ready|unreachable)$/.test(key));
}

/** Undefined where the Lease is forbidden or absent. */
async function lastRenewalOf(client: ApiClient, name: string): Promise<string | undefined> {
  try {
    const lease = await client.get(pathOf({ kind: 'Lease', namespace: 'kube-node-lease', name }));
    return textOf(fieldsOf(lease.spec).renewTime);
  } catch (error) {
    if (hasStatus(error, 403) || hasStatus(error, 404)) return undefined;
    throw error;
  }
}

/**
 * To be called as a node's maintenance ends. A node that is going down reads Ready for a while yet, so it must also
 * show a sign of life. Renewals are compared with each other, since the node's clock is not ours.
 */
export async function untilBack(
  client: ApiClient,
  patience: Patience,
  { name, bootId }: Pick<Node, 'name' | 'bootId'>,
): Promise<void> {
  const hasRebooted = (node: Node | undefined): boolean => Boolean(bootId && node?.bootId && node.bootId !== bootId);
  const awaitReboot = (limitMs: number): Promise<unknown> =>
    patience.within(limitMs, async () => hasRebooted(await readNode(client, name)));
  await awaitReboot(SHUTDOWN_MS);
  const renewal = await lastRenewalOf(client, name);
  if (renewal === undefined) await awaitReboot(NOTICED_MS - SHUTDOWN_MS);
  await patience.until(
    () => `${name} to be ready again; it stays cordoned`,
    async () => {
      const node = await readNode(client, name);
      if (!node || !isBack(node)) return false;
      return renewal === undefined || hasRebooted(node) || ((await lastRenewalOf(client, name)) ?? renewal) !== renewal;
    },
  );
}
