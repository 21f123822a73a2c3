import { type ApiClient, hasStatus, pathOf } from '../ingester/index.js';
import {
  type ClusterState,
  type Controller,
  formatSelector,
  isActive,
  isFinished,
  isReady,
  messageOf,
  ownerRef,
  type Pod,
  qualifiedName,
  replicaGroupOf,
  sameRef,
} from '../kube/index.js';
import { listPods, liveModelOf, unlessAbsent } from './live-cluster.js';
import type { Patience } from './patience.js';

function troubleOf(pod: Pod | undefined): string {
  const trouble =
    pod?.unscheduled?.message ?? pod?.containers.find(({ waitingReason }) => waitingReason)?.waitingReason;
  return trouble ? ` (${trouble})` : '';
}

/** The steps of moving one pod on a real cluster. */
export class PodMoves {
  constructor(
    private readonly client: ApiClient,
    private readonly patience: Patience,
  ) {}

  /** The pods of its workload as they are now, itself among them if it still exists. */
  async siblingsOf(state: ClusterState, pod: Pod): Promise<Pod[]> {
    const group = replicaGroupOf(state, pod);
    const selector = group && state.controller(group)?.selector;
    const query = group
      ? { labelSelector: selector && formatSelector(selector) }
      : { fieldSelector: `metadata.name=${pod.name}` };
    return (await listPods(this.client, pod.namespace, query)).filter((each) =>
      sameRef(replicaGroupOf(state, each), group),
    );
  }

  /** Waits while a budget refuses. A pod that is gone already counts as evicted. */
  evict(pod: Pod): Promise<void> {
    return this.untilGranted(pod, `leave to evict ${qualifiedName(pod)}`, undefined);
  }

  /** Asks without evicting, so it does not matter how the operator lets the pod go. */
  untilEvictable(pod: Pod): Promise<void> {
    return this.untilGranted(pod, `the operator of ${qualifiedName(pod)} to let it go`, ['All']);
  }

  async untilFinished(pod: Pod): Promise<void> {
    await this.patience.until(
      () => `${qualifiedName(pod)} to finish. Give it a longer --timeout, or evict it with --lose-work`,
      async () => {
        const seen = await this.current(pod);
        return !seen || isFinished(seen);
      },
    );
  }

  /** The pod that its controller makes next: once it has a node, if it `needsNode`. Undefined if its Job ends instead. */
  async replacementOf(
    state: ClusterState,
    pod: Pod,
    known: readonly Pod[],
    needsNode: boolean,
  ): Promise<Pod | undefined> {
    const knownUids = new Set(known.map(({ uid }) => uid));
    const isNew = (each: Pod): boolean =>
      !knownUids.has(each.uid) &&
      each.owner?.name === pod.owner?.name &&
      (isActive(each) || each.phase === 'Succeeded');
    let found: Pod | undefined;
    await this.patience.until(
      () => `a replacement of ${qualifiedName(pod)} to be ${found ? 'scheduled' : 'created'}${troubleOf(found)}`,
      async () => {
        found = (await this.siblingsOf(state, pod)).find(isNew);
        return found ? !needsNode || found.nodeName !== undefined : this.hasJobEnded(pod);
      },
    );
    return found;
  }

  /** False when the pod went away instead. */
  async becomesReady(pod: Pod): Promise<boolean> {
    let seen: Pod | undefined;
    await this.patience.until(
      () => `${qualifiedName(pod)} to be ready${troubleOf(seen)}`,
      async () => {
        seen = await this.current(pod);
        return !seen || !isActive(seen) || isReady(seen);
      },
    );
    return seen !== undefined && (isReady(seen) || seen.phase === 'Succeeded');
  }

  /** A finished pod holds nothing on its node, though a finalizer may keep its object. */
  async untilGone(pod: Pod): Promise<void> {
    await this.patience.until(
      () => `${qualifiedName(pod)} to terminate`,
      async () => {
        const seen = await this.current(pod);
        return !seen || (isFinished(seen) && seen.finalizers !== undefined);
      },
    );
  }

  private async untilGranted(pod: Pod, what: string, dryRun: readonly string[] | undefined): Promise<void> {
    const { namespace, name, uid } = pod;
    const eviction = {
      apiVersion: 'policy/v1',
      kind: 'Eviction',
      metadata: { namespace, name },
      deleteOptions: { preconditions: { uid }, dryRun },
    };
    let refusal = '';
    await this.patience.until(
      () => `${what} (${refusal})`,
      async () => {
        try {
          await unlessAbsent(this.client.post(pathOf(pod, 'eviction'), eviction));
          return true;
        } catch (error) {
          if (!hasStatus(error, 429, 409)) throw error;
          refusal = messageOf(error);
          // After an eviction whose answer was lost, the refusal may be about a StatefulSet's next pod of that name.
          return (await this.current(pod)) === undefined;
        }
      },
    );
  }

  /** A pod that exits well on SIGTERM may complete its Job, and one that does not may fail it. */
  private async hasJobEnded({ owner, namespace }: Pod): Promise<boolean> {
    if (owner?.kind !== 'Job') return false;
    const object = await unlessAbsent(this.client.get(pathOf(ownerRef(owner, namespace))));
    const job = object && liveModelOf<Controller>(object);
    return !job || Boolean(job.finished ?? job.paused);
  }

  private async current(pod: Pod): Promise<Pod | undefined> {
    const object = await unlessAbsent(this.client.get(pathOf(pod)));
    const seen = object && liveModelOf<Pod>(object);
    return seen?.uid === pod.uid ? seen : undefined;
  }
}
