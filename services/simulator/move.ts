import { type Pod, qualifiedName, type Ref } from '../kube/index.js';
import { Caveats } from './caveats.js';
import type { Choice } from './scheduler/cycle.js';
import { type SchedulerProfiles, sampleSize } from './scheduler/profile.js';
import { samplingCaveat, unmodelledIn } from './unmodelled.js';

export interface Move {
  readonly pod: Pod;
  readonly from?: string;
  /** Absent when its replacement fits nowhere, or nothing replaces it. */
  readonly to?: string;
  readonly alternatives: readonly string[];
  readonly certain: boolean;
  readonly reason: string;
}

export interface Obstacle {
  readonly subject: Ref;
  readonly reason: string;
}

/** Turns a run of scheduling decisions into moves, and keeps track of how far they can be trusted. */
export class Forecast {
  readonly caveats: Caveats = new Caveats();
  private restsOnTie = false;

  constructor(private readonly profiles: SchedulerProfiles) {}

  /** Of nodes that tie, the simulation goes on with the first. */
  moveOf(pod: Pod, from: string | undefined, { attempt, best, feasibleCount }: Choice, reason: string): Move {
    const { state, nodes } = attempt.snapshot;
    const unmodelled = unmodelledIn(state, pod, this.profiles);
    for (const each of unmodelled) this.caveats.addAbout(qualifiedName(pod), each.reason);
    const sampled = sampleSize(attempt.profile, nodes.length);
    if (feasibleCount > sampled) this.caveats.add(samplingCaveat(sampled));
    const certain = !this.restsOnTie && feasibleCount <= sampled && unmodelled.every(({ trust }) => trust === 'MOST');
    this.restsOnTie ||= best.length > 1 || feasibleCount > sampled;
    const alternatives = best.map((node) => nodes[node]?.name ?? '');
    return { pod, from, to: alternatives.shift(), alternatives, certain, reason };
  }
}

/** A pod leaves, and no scheduler is asked about another. */
export function lossOf(pod: Pod, reason: string): Move {
  return { pod, from: pod.nodeName, alternatives: [], certain: true, reason };
}
