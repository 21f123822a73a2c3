import { hostname } from 'node:os';
import { type ApiClient, pathOf } from '../ingester/index.js';
import { type ClusterState, InputError, messageOf, type Node, type Pod, qualifiedName } from '../kube/index.js';
import { TEMPLATE_HASH_LABEL } from '../planner/index.js';
import { unlessAbsent } from './live-cluster.js';
import { editNode } from './node-edits.js';

/** On each node or pod that a run has changed for a while. It is written with the change, so a kill leaves a trail. */
const RUN_ANNOTATION = 'cluster-twin/changed-by';
const HASH_ANNOTATION = 'cluster-twin/template-hash';

function runOf({ annotations }: Node | Pod): string | undefined {
  return annotations?.[RUN_ANNOTATION];
}

/** A run on another machine cannot be asked, and counts as dead. */
function isAnotherLiveRun(run: string): boolean {
  const [, pid, host] = /^pid (\d+) on (.*)$/.exec(run) ?? [];
  if (host !== hostname() || Number(pid) === process.pid || Number(pid) === 0) return false;
  try {
    return process.kill(Number(pid), 0);
  } catch {
    return false;
  }
}

/** The cordons and released pods of a run, each of which it must undo or make final. */
export class TemporaryChanges {
  private readonly run = `pid ${process.pid} on ${hostname()}`;
  private readonly nodes = new Set<string>();
  private readonly pods = new Map<string, { readonly pod: Pod; readonly hash: string | undefined }>();

  constructor(
    private readonly client: ApiClient,
    private readonly report: (line: string) => void,
  ) {}

  /** Undoes what a killed run left behind. Says whether there was anything. */
  async undoLeftovers(state: ClusterState): Promise<boolean> {
    const marked = [...state.nodes(), ...state.pods()].filter(
      (each) => runOf(each) && each.deletionDueMs === undefined,
    );
    const rival = marked.map(runOf).find((run) => run && isAnotherLiveRun(run));
    if (rival) throw new InputError(`Another run (${rival}) is changing this cluster. Wait for it, or stop it.`);
    for (const each of marked) {
      if (each.kind === 'Node') this.nodes.add(each.name);
      else this.pods.set(each.uid, { pod: each, hash: each.annotations?.[HASH_ANNOTATION] });
    }
    if (marked.length > 0) this.report('Cleaning up after a run that did not finish.');
    await this.undoAll();
    return marked.length > 0;
  }

  /** A node that somebody else has cordoned stays theirs. */
  async cordon(name: string): Promise<void> {
    this.nodes.add(name);
    const patch = { metadata: { annotations: { [RUN_ANNOTATION]: this.run } }, spec: { unschedulable: true } };
    await editNode(this.client, name, (node) => (node.cordoned ? undefined : patch));
  }

  /** Lifts a cordon that a run has set. With `evenFinal`, any cordon. */
  async uncordon(name: string, evenFinal: boolean = false): Promise<boolean> {
    const patch = { metadata: { annotations: { [RUN_ANNOTATION]: null } }, spec: { unschedulable: null } };
    const wrote = await editNode(this.client, name, (node) => (runOf(node) || evenFinal ? patch : undefined));
    this.nodes.delete(name);
    return wrote;
  }

  /** From now on the node stays cordoned, whatever becomes of this run. */
  async makeCordonFinal(name: string): Promise<void> {
    await editNode(this.client, name, () => ({
      metadata: { annotations: { [RUN_ANNOTATION]: null } },
      spec: { unschedulable: true },
    }));
    this.nodes.delete(name);
  }

  /** Its ReplicaSet starts another pod, while this one goes on serving. No replica count is touched. */
  async release(pod: Pod): Promise<void> {
    const hash = pod.labels[TEMPLATE_HASH_LABEL];
    this.pods.set(pod.uid, { pod, hash });
    const annotations = { [RUN_ANNOTATION]: this.run, [HASH_ANNOTATION]: hash };
    await this.client.patch(pathOf(pod), {
      metadata: { uid: pod.uid, labels: { [TEMPLATE_HASH_LABEL]: null }, annotations },
    });
  }

  /** The released pod has been evicted. */
  forget(pod: Pod): void {
    this.pods.delete(pod.uid);
  }

  /** Tries every change even when one fails, and then names those that remain. */
  async undoAll(): Promise<void> {
    const undoings = [
      ...[...this.pods.values()].map(({ pod, hash }) => ({ name: qualifiedName(pod), done: this.giveBack(pod, hash) })),
      ...[...this.nodes].map((name) => ({
        name,
        done: this.uncordon(name).then((wrote) => wrote && this.report(`Uncordoned ${name}.`)),
      })),
    ];
    const failures = await Promise.all(
      undoings.map(({ name, done }) =>
        done.then(
          () => [],
          (error: unknown) => [`${name} (${messageOf(error)})`],
        ),
      ),
    );
    if (failures.flat().length > 0)
      throw new InputError(
        `Could not undo the change to ${failures.flat().join(', ')}. The next --apply will try again.`,
      );
  }

  /** The ReplicaSet adopts it again, and removes whichever of the two pods is less ready. */
  private async giveBack(pod: Pod, hash: string | undefined): Promise<void> {
    const annotations = { [RUN_ANNOTATION]: null, [HASH_ANNOTATION]: null };
    const patch = { metadata: { uid: pod.uid, labels: { [TEMPLATE_HASH_LABEL]: hash }, annotations } };
    if (await unlessAbsent(this.client.patch(pathOf(pod), patch)))
      this.report(`Gave ${qualifiedName(pod)} back to its ReplicaSet.`);
    this.pods.delete(pod.uid);
  }
}
