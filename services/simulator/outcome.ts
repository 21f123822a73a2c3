import { type Pod, type Ref, refOf } from '../kube/index.js';
import { lossOf, type Move, type Obstacle } from './move.js';

export interface Fate {
  readonly move: Move;
  /** The new pod, when it fits nowhere. */
  readonly pending?: Pod;
}

/**
 * What one step did to pods. Only the last word on each new pod is kept. A rollout removes and creates pods apart from
 * each other, so those of one `slot` (a Deployment, a StatefulSet's ordinal, a DaemonSet's node) are paired at the end.
 */
export class Outcome {
  readonly blocked: Obstacle[] = [];
  readonly outages: Ref[] = [];
  /** Pods that run to completion, and whose work no other pod takes up. */
  readonly lostWork: Obstacle[] = [];
  private readonly fatesByUid = new Map<string | Pod, Fate & { readonly slot?: string }>();
  private readonly retiredBySlot = new Map<string, Move[]>();

  block(subject: Ref, reason: string): void {
    this.blocked.push({ subject: refOf(subject), reason });
  }

  noteLoss(pod: Pod, reason: string): void {
    this.fatesByUid.set(pod, { move: lossOf(pod, reason) });
  }

  noteArrival(pod: Pod, move: Move, slot: string | undefined): void {
    this.fatesByUid.set(pod.uid, { move, slot, pending: move.to === undefined ? pod : undefined });
  }

  /** A pod that came and went within the step is not told of. */
  noteRetirement(pod: Pod, reason: string, slot: string): void {
    if (this.fatesByUid.get(pod.uid)?.slot !== undefined) {
      this.fatesByUid.delete(pod.uid);
      return;
    }
    const retired = this.retiredBySlot.get(slot) ?? [];
    retired.push(lossOf(pod, reason));
    this.retiredBySlot.set(slot, retired);
  }

  fates(): Fate[] {
    const unpaired = new Map([...this.retiredBySlot].map(([slot, moves]) => [slot, moves.values()]));
    const fates = [...this.fatesByUid.values()].map((fate): Fate => {
      const old = fate.slot === undefined ? undefined : unpaired.get(fate.slot)?.next().value;
      return old ? { ...fate, move: { ...fate.move, pod: old.pod, from: old.from } } : fate;
    });
    for (const moves of unpaired.values()) for (const move of moves) fates.push({ move });
    return fates;
  }
}
