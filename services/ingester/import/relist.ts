import { keyOf, type Ref } from '../../kube/index.js';
import type { Recorder } from '../record/recorder.js';
import { Cover } from './dumps/dump.js';

/**
 * The opening of a recording that follows other history. If it adds again what is known, it is a fresh list and not the
 * next part of a split file, so what it lacks is gone.
 */
export class Relist {
  private readonly seen: Set<string> = new Set();
  private readonly listed: Ref[] = [];
  private repeatsKnown: boolean = false;

  constructor(private readonly recorder: Recorder) {}

  /** Called before the object is recorded. */
  see(ref: Ref, isListed: boolean): void {
    if (isListed && !this.seen.has(keyOf(ref))) {
      this.listed.push(ref);
      this.repeatsKnown ||= this.recorder.end.known(ref) !== undefined;
    }
    this.seen.add(keyOf(ref));
  }

  finish(timeMs: number): void {
    if (!this.repeatsKnown) return;
    const cover = new Cover();
    cover.addList(this.listed);
    for (const kind of cover.kinds) {
      for (const ref of this.recorder.end.knownOf(kind)) {
        if (cover.includes(ref) && !this.seen.has(keyOf(ref))) this.recorder.vanished(timeMs, ref, true);
      }
    }
  }
}
