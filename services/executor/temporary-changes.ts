import { type ApiClient, pathOf } from '../ingester/index.js';
import { InputError, messageOf, type Node, type Pod, qualifiedName } from '../kube/index.js';
import { TEMPLATE_HASH_LABEL } from '../planner/index.js';
import { unlessAbsent } from './live-cluster.js';
import { editNode } from './node-edits.js';
import { EXPIRY_ANNOTATION, RUN_ANNOTATION, runOf, thisRun } from './run-marks.js';

const HASH_ANNOTATION = 'cluster-twin/template-hash';
const NO_MARK = { [RUN_ANNOTATION]: null, [EXPIRY_ANNOTATION]: null };

/** The difference allows for failed renewals, and for clocks that disagree. */
const MARK_LIFE_MS = 120_000;
const RENEWAL_MS = 20_000;

function expiryAt(timeMs: number): Record<string, string> {
  return { [EXPIRY_ANNOTATION]: new Date(timeMs).toISOString() };
}

/** The cordons and released pods of a run, each of which it must undo or make final. */
export class TemporaryChanges {
  private readonly run = thisRun();
  /** With the run whose mark each bears: this one, or a dead one that it cleans up after. */
  private readonly nodes = new Map<string, string | undefined>();
  private readonly pods = new Map<string, { readonly pod: Pod; readonly hash: string | undefined }>();
  /** No mark of this run expires sooner. */
  private expiryMs = 0;
  private renewals?: NodeJS.Timeout;
  private renewing?: Promise<void>;

  constructor(
    private readonly client: ApiClient,
    private readonly report: (line: string) => void,
  ) {}

  /** Undoes what killed runs left behind. */
  async undoLeftovers(leftovers: readonly (Node | Pod)[]): Promise<void> {
    for (const each of leftovers) {
      if (each.kind === 'Node') this.nodes.set(each.name, runOf(each));
      else this.pods.set(each.uid, { pod: each, hash: each.annotations?.[HASH_ANNOTATION] });
    }
    await this.undoAll();
  }

  /** After a sleep or a long loss of contact, another run may have taken this one for dead. */
  requireUnexpired(): void {
    if (this.hasChanges && Date.now() >= this.expiryMs)
      throw new InputError(
        'Stopped: this run could not renew its temporary changes in time, so another may have undone them.',
      );
  }

  /** A node that somebody else has cordoned stays theirs. */
  async cordon(name: string): Promise<void> {
    const patch = { metadata: { annotations: this.newMark() }, spec: { unschedulable: true } };
    this.nodes.set(name, this.run);
    await editNode(this.client, name, (node) => (node.cordoned ? undefined : patch));
  }

  /** Lifts a cordon that this run answers for. With `evenFinal`, any cordon. */
  async uncordon(name: string, evenFinal: boolean = false): Promise<boolean> {
    const patch = { metadata: { annotations: NO_MARK }, spec: { unschedulable: null } };
    const run = this.nodes.get(name) ?? this.run;
    const wrote = await editNode(this.client, name, (node) => (runOf(node) === run || evenFinal ? patch : undefined));
    this.nodes.delete(name);
    return wrote;
  }

  /** From now on the node stays cordoned, whatever becomes of this run. */
  async makeCordonFinal(name: string): Promise<void> {
    await editNode(this.client, name, () => ({ metadata: { annotations: NO_MARK }, spec: { unschedulable: true } }));
    this.nodes.delete(name);
  }

  /** Its ReplicaSet starts another pod, while this one goes on serving. No replica count is touched. */
  async release(pod: Pod): Promise<void> {
    const hash = pod.labels[TEMPLATE_HASH_LABEL];
    const annotations = { ...this.newMark(), [HASH_ANNOTATION]: hash };
    this.pods.set(pod.uid, { pod, hash });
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
    clearInterval(this.renewals);
    this.renewals = undefined;
    await this.renewing;
    const undoings = [
      ...[...this.pods.values()].map(({ pod, hash }) => ({ name: qualifiedName(pod), done: this.giveBack(pod, hash) })),
      ...[...this.nodes.keys()].map((name) => ({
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

  private get hasChanges(): boolean {
    return this.nodes.size + this.pods.size > 0;
  }

  private newMark(): Record<string, string> {
    const expiryMs = Date.now() + MARK_LIFE_MS;
    if (!this.hasChanges) this.expiryMs = expiryMs;
    this.renewals ??= setInterval(() => {
      this.renewing ??= this.renew().finally(() => {
        this.renewing = undefined;
      });
    }, RENEWAL_MS).unref();
    return { [RUN_ANNOTATION]: this.run, ...expiryAt(expiryMs) };
  }

  /** A renewal that fails is made up for by the next. Marks that have expired may be another run's by now. */
  private async renew(): Promise<void> {
    if (Date.now() >= this.expiryMs) return;
    const expiryMs = Date.now() + MARK_LIFE_MS;
    const annotations = expiryAt(expiryMs);
    const outcomes = await Promise.allSettled([
      ...[...this.nodes.keys()].map((name) =>
        editNode(this.client, name, (node) => (runOf(node) === this.run ? { metadata: { annotations } } : undefined)),
      ),
      ...[...this.pods.values()].map(({ pod }) =>
        unlessAbsent(this.client.patch(pathOf(pod), { metadata: { uid: pod.uid, annotations } })),
      ),
    ]);
    if (outcomes.every(({ status }) => status === 'fulfilled')) this.expiryMs = expiryMs;
  }

  /** The ReplicaSet adopts it again, and removes whichever of the two pods is less ready. */
  private async giveBack(pod: Pod, hash: string | undefined): Promise<void> {
    const annotations = { ...NO_MARK, [HASH_ANNOTATION]: null };
    const patch = { metadata: { uid: pod.uid, labels: { [TEMPLATE_HASH_LABEL]: hash }, annotations } };
    if (await unlessAbsent(this.client.patch(pathOf(pod), patch)))
      this.report(`Gave ${qualifiedName(pod)} back to its ReplicaSet.`);
    this.pods.delete(pod.uid);
  }
}
