import { createHash } from 'node:crypto';
import type { Evidence, History, Mark, Pod } from '../../kube/index.js';
import {
  admittedReplacementOf,
  compareLosses,
  type DisruptionCause,
  type Life,
  type Loss,
  lifeOf,
  type RejectionMark,
} from '../disruptions/index.js';
import type { Outage } from '../spread/index.js';
import { outagesCausedBy, rejectionsOf } from './aftermath.js';
import { type Culprit, culpritOf, isNeedless } from './culprit.js';
import { type Episode, hasCleared } from './episodes.js';
import type { Eviction, EvictionCascade } from './eviction-cascade.js';
import { episodesFrom, triggerOf } from './links.js';
import { memoryOf, messageOfLoss, victimOf } from './traces.js';
import { caveatsFor, evidenceFor, summaryOf } from './wording.js';

function evictionOf(history: History, episode: Episode, loss: Loss, causedBy: Eviction | undefined): Eviction {
  const { sequence, timeMs, nodeName, cause } = loss;
  const successor = (): Life | undefined => admittedReplacementOf(history, loss);
  return {
    sequence,
    timeMs,
    nodeName,
    cause,
    causedBy,
    depth: (causedBy?.depth ?? 0) + 1,
    get pod(): Pod {
      return victimOf(history, loss).last.model;
    },
    get message(): string | undefined {
      return messageOfLoss(history, loss);
    },
    get memoryBytes(): number | undefined {
      return memoryOf(history, loss);
    },
    get needless(): boolean | undefined {
      return isNeedless(history, episode, loss);
    },
    get replacement(): Pod | undefined {
      return successor()?.last.model;
    },
    get recoveredAtMs(): number | undefined {
      return successor()?.ready?.timeMs;
    },
  };
}

export class Cascade implements EvictionCascade {
  readonly id: string;
  readonly cause: DisruptionCause;
  readonly startedAtMs: number;
  readonly #history: History;
  readonly #root: Episode;
  #episodes?: EvictionCascade['episodes'];
  #evictions?: Eviction[];
  #rejections?: Mark<RejectionMark>[];
  #outages?: Outage[];

  constructor(history: History, root: Episode) {
    const [first] = root.losses;
    this.id = createHash('sha256').update(`cascade ${first.uid}`).digest('hex').slice(0, 16);
    this.cause = root.cause;
    this.startedAtMs = first.timeMs;
    this.#history = history;
    this.#root = root;
  }

  get root(): Episode {
    return this.#root;
  }

  get episodes(): EvictionCascade['episodes'] {
    this.#episodes ??= episodesFrom(this.#history, this.#root);
    return this.#episodes;
  }

  get evictions(): readonly Eviction[] {
    if (this.#evictions) return this.#evictions;
    const byVictim = new Map<string | undefined, Eviction>();
    const losses = this.episodes.flatMap((episode) => episode.losses.map((loss) => ({ episode, loss })));
    for (const { episode, loss } of losses.sort((a, b) => compareLosses(a.loss, b.loss))) {
      const causedBy = byVictim.get(triggerOf(this.#history, episode)?.uid);
      byVictim.set(loss.uid, evictionOf(this.#history, episode, loss, causedBy));
    }
    this.#evictions = [...byVictim.values()];
    return this.#evictions;
  }

  get endedAtMs(): number | undefined {
    return this.episodes.every((episode) => hasCleared(this.#history, episode))
      ? this.evictions.at(-1)?.timeMs
      : undefined;
  }

  get nodeNames(): readonly string[] {
    return [...new Set(this.episodes.map(({ nodeName }) => nodeName))];
  }

  get blame(): Culprit | undefined {
    return culpritOf(this.#history, this.#root);
  }

  get culprit(): Pod | undefined {
    const pod = this.blame?.pod;
    return pod && lifeOf(this.#history, pod)?.last.model;
  }

  get depth(): number {
    return this.evictions.reduce((deepest, { depth }) => Math.max(deepest, depth), 1);
  }

  get rejections(): readonly Mark<RejectionMark>[] {
    this.#rejections ??= rejectionsOf(this.#history, this.episodes);
    return this.#rejections;
  }

  get rejectedAdmissions(): number {
    return this.rejections.length;
  }

  get outages(): readonly Outage[] {
    this.#outages ??= outagesCausedBy(this.#history, this.episodes);
    return this.#outages;
  }

  get summary(): string {
    return summaryOf(this);
  }

  get evidence(): readonly Evidence[] {
    return evidenceFor(this.#history, this);
  }

  get caveats(): readonly string[] {
    return caveatsFor(this.#history, this);
  }
}
