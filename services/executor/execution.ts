import { setTimeout as sleep } from 'node:timers/promises';
import type { ApiClient } from '../ingester/index.js';
import {
  CORDON_TAINT,
  formatDuration,
  InputError,
  isActive,
  isFinished,
  isMirror,
  isReady,
  type Pod,
  qualifiedName,
} from '../kube/index.js';
import type { Action, Plan } from '../planner/index.js';
import { type Move, servingGroupOf } from '../simulator/index.js';
import { listPods } from './live-cluster.js';
import { readNode } from './node-edits.js';
import { untilBack } from './node-return.js';
import type { Patience } from './patience.js';
import { PodMoves } from './pod-moves.js';
import type { TemporaryChanges } from './temporary-changes.js';

export interface Surroundings {
  readonly client: ApiClient;
  readonly patience: Patience;
  readonly changes: TemporaryChanges;
  readonly report: (line: string) => void;
  /** The operator's work on an empty node. It fails by throwing. */
  readonly maintain?: (nodeName: string) => Promise<void>;
}

export interface CompletedMove {
  readonly pod: Pod;
  readonly replacement?: Pod;
  readonly predicted: readonly string[];
}

/** Why the rest of a plan no longer holds. */
export interface Deviation {
  readonly reason: string;
  /** False where the plan had allowed for it, as with a tie. */
  readonly isSurprise: boolean;
}

/** The node controller's taint shows that a cordon has reached the watchers. The scheduler is given a little longer. */
const LONGEST_TAINT_WAIT_MS = 5000;
const SCHEDULER_LAG_MS = 200;

function deviationOf({ from, to, alternatives, certain }: Move, { nodeName, ...pod }: Pod): Deviation | undefined {
  if (to === undefined || nodeName === to) return undefined;
  const landed = `${qualifiedName(pod)} landed on ${nodeName}`;
  if (alternatives.includes(nodeName ?? '')) return { reason: `${landed}, which tied with ${to}`, isSurprise: false };
  return { reason: `${landed}, not on ${to} as predicted`, isSurprise: certain || nodeName === from };
}

/** Carries out one plan, wave by wave, for as long as the cluster does what the plan predicts. */
export class Execution {
  readonly completed: CompletedMove[] = [];
  readonly maintained: string[] = [];
  private readonly pods: PodMoves;
  /** By the uid of the simulated pod that stands for each replacement. */
  private readonly replacements = new Map<string, Pod>();
  private readonly unsettled = new Map<string, CompletedMove>();
  private readonly steering = new Set<string>();

  constructor(
    private readonly plan: Plan,
    private readonly surroundings: Surroundings,
  ) {
    this.pods = new PodMoves(surroundings.client, surroundings.patience);
  }

  /** Either way it leaves the cluster at rest: replacements ready, old pods gone, steering cordons lifted. */
  async run(): Promise<Deviation | undefined> {
    const waves = new Map<number, Action[]>();
    for (const action of this.plan.actions) waves.set(action.wave, [...(waves.get(action.wave) ?? []), action]);
    let deviation: Deviation | undefined;
    for (const wave of waves.values()) {
      this.surroundings.patience.signal.throwIfAborted();
      this.surroundings.changes.requireUnexpired();
      deviation = await this.runWave(wave);
      if (deviation) break;
    }
    await Promise.all([...this.steering].map((name) => this.setCordon(name, false, true)));
    for (const [uid, { predicted }] of this.unsettled) {
      const isAwaited = this.plan.actions.some(
        ({ kind, successor }) => kind === 'AWAIT_READY' && successor?.uid === uid,
      );
      await this.settle(uid, isAwaited && predicted.length > 0);
    }
    return deviation;
  }

  private async runWave(wave: readonly Action[]): Promise<Deviation | undefined> {
    for (const { kind, subject } of wave) {
      const intruder = kind === 'MAINTAIN' ? await this.untilEmpty(subject.name) : undefined;
      if (intruder) return { reason: `${qualifiedName(intruder)} has arrived on ${subject.name}`, isSurprise: true };
    }
    // Nothing may still be writing when a failure leads to the clean-up.
    const outcomes = await Promise.allSettled(wave.map((action) => this.perform(action)));
    const deviations = outcomes.map((outcome) => {
      if (outcome.status === 'rejected') throw outcome.reason;
      return outcome.value;
    });
    return deviations.find((deviation) => deviation !== undefined);
  }

  private async perform(action: Action): Promise<Deviation | undefined> {
    const { kind, subject, move, successor, awaited, steers } = action;
    if (move) return this.move(action, move);
    if (awaited) return this.waitFor(action, awaited);
    if (kind === 'AWAIT_READY') return this.settle(successor?.uid ?? '', true);
    if (kind === 'MAINTAIN') await this.maintain(subject.name);
    else await this.setCordon(subject.name, kind === 'CORDON', steers === true);
    return undefined;
  }

  /** Which pod takes over a role is the operator's choice, so the rest is planned again. */
  private async waitFor({ kind, summary }: Action, awaited: Pod): Promise<Deviation | undefined> {
    const { patience, report } = this.surroundings;
    const pod = this.replacements.get(awaited.uid) ?? awaited;
    report(`${summary} (at most ${formatDuration(patience.timeoutMs)}).`);
    if (kind === 'AWAIT_HANDOVER') {
      await this.pods.untilEvictable(pod);
      return { reason: `${qualifiedName(pod)} may go`, isSurprise: false };
    }
    await this.pods.untilFinished(pod);
    report(`${qualifiedName(pod)} has finished.`);
    return undefined;
  }

  private async setCordon(name: string, cordoned: boolean, steers: boolean): Promise<void> {
    const { changes, client, patience, report } = this.surroundings;
    if (cordoned) await changes.cordon(name);
    else await changes.uncordon(name, this.maintained.includes(name));
    if (cordoned && steers) this.steering.add(name);
    else this.steering.delete(name);
    report(`${cordoned ? 'Cordoned' : 'Uncordoned'} ${name}${cordoned && steers ? ' for a moment' : ''}.`);
    await patience.within(LONGEST_TAINT_WAIT_MS, async () => {
      const node = await readNode(client, name);
      return !node || node.taints.some(({ key }) => key === CORDON_TAINT.key) === node.cordoned;
    });
    await sleep(SCHEDULER_LAG_MS);
  }

  private async move({ kind, successor, interrupts }: Action, move: Move): Promise<Deviation | undefined> {
    const { changes, report } = this.surroundings;
    const state = this.plan.after;
    const planned = this.replacements.get(move.pod.uid) ?? move.pod;
    const siblings = await this.pods.siblingsOf(state, planned);
    const pod = siblings.find(({ uid }) => uid === planned.uid);
    if (!pod || !isActive(pod)) return { reason: `${qualifiedName(planned)} has gone by itself`, isSurprise: false };
    const surges = kind === 'REPLACE_THEN_EVICT';
    const isLastReady = isReady(pod) && servingGroupOf(state, pod) && siblings.filter(isReady).length === 1;
    if (isLastReady && !surges && !interrupts)
      return { reason: `${qualifiedName(pod)} has become its workload's last ready pod`, isSurprise: true };
    await (surges ? changes.release(pod) : this.pods.evict(pod));
    report(
      surges
        ? `Starting a replacement for ${qualifiedName(pod)}.`
        : `Evicted ${qualifiedName(pod)} from ${pod.nodeName}.`,
    );
    const replacement = successor && (await this.pods.replacementOf(state, pod, siblings, move.to !== undefined));
    if (replacement?.nodeName) report(`${qualifiedName(replacement)} was placed on ${replacement.nodeName}.`);
    const completed = {
      pod,
      replacement,
      predicted: move.to === undefined || !replacement ? [] : [move.to, ...move.alternatives],
    };
    const key = successor?.uid ?? pod.uid;
    if (replacement) this.replacements.set(key, replacement);
    if (surges) await this.retire(pod, replacement as Pod);
    else this.unsettled.set(key, completed);
    this.completed.push(completed);
    return replacement && deviationOf(move, replacement);
  }

  private async retire(pod: Pod, replacement: Pod): Promise<void> {
    const { changes, report } = this.surroundings;
    if (!(await this.pods.becomesReady(replacement)))
      throw new InputError(
        `${qualifiedName(replacement)} went away before it was ready, so ${qualifiedName(pod)} stays.`,
      );
    await this.pods.evict(pod);
    changes.forget(pod);
    report(`${qualifiedName(replacement)} is ready. Evicted ${qualifiedName(pod)} from ${pod.nodeName}.`);
    await this.pods.untilGone(pod);
  }

  private async settle(key: string, awaitsReady: boolean): Promise<Deviation | undefined> {
    const { pod, replacement } = this.unsettled.get(key) ?? {};
    this.unsettled.delete(key);
    if (pod) await this.pods.untilGone(pod);
    if (!replacement || !awaitsReady) return undefined;
    if (!(await this.pods.becomesReady(replacement)))
      return { reason: `${qualifiedName(replacement)} went away before it was ready`, isSurprise: true };
    this.surroundings.report(`${qualifiedName(replacement)} is ready.`);
    return undefined;
  }

  /** Waits for terminating pods. Returns a pod that the plan did not know of, if there is one. */
  private async untilEmpty(nodeName: string): Promise<Pod | undefined> {
    const { client, patience } = this.surroundings;
    let staying: Pod[] = [];
    await patience.until(
      () => `${staying.map(qualifiedName).join(', ')} to leave ${nodeName}`,
      async () => {
        const pods = await listPods(client, undefined, { fieldSelector: `spec.nodeName=${nodeName}` });
        staying = pods.filter((pod) => !isFinished(pod) && !isMirror(pod) && pod.owner?.kind !== 'DaemonSet');
        return staying.length === 0 || staying.some(isActive);
      },
    );
    return staying.find(isActive);
  }

  private async maintain(name: string): Promise<void> {
    const { changes, client, patience, maintain, report } = this.surroundings;
    await changes.makeCordonFinal(name);
    report(`${name} is empty.`);
    const bootId = (await readNode(client, name))?.bootId;
    await maintain?.(name);
    const comesBack = this.plan.actions.some(
      (each) => each.kind === 'UNCORDON' && !each.steers && each.subject.name === name,
    );
    if (comesBack) {
      report(`Waiting for ${name} to show that it is up.`);
      await untilBack(client, patience, { name, bootId });
    }
    this.maintained.push(name);
  }
}
