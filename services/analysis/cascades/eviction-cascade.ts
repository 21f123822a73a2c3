import type { Evidence, Mark, Pod, Position } from '../../kube/index.js';
import type { DisruptionCause, RejectionMark } from '../disruptions/index.js';
import type { Outage } from '../spread/index.js';
import type { Culprit } from './culprit.js';
import type { Episode } from './episodes.js';

/** Pods are as last seen, and may have been deleted since. */
export interface Eviction extends Position {
  readonly pod: Pod;
  readonly nodeName: string;
  readonly cause: DisruptionCause;
  readonly message?: string;
  readonly depth: number;
  /** The eviction whose replacement caused this one. */
  readonly causedBy?: Eviction;
  readonly memoryBytes?: number;
  /** Evicting the culprit alone would have cleared the threshold. Absent without measurements. */
  readonly needless?: boolean;
  readonly replacement?: Pod;
  readonly recoveredAtMs?: number;
}

/** `id`, `cause`, `startedAtMs` and `root` are at hand. The rest is worked out when first read. */
export interface EvictionCascade {
  /** From the uid of its first victim. */
  readonly id: string;
  readonly cause: DisruptionCause;
  readonly startedAtMs: number;
  /** Its last eviction, once the cause has cleared. */
  readonly endedAtMs: number | undefined;
  readonly nodeNames: readonly string[];
  readonly culprit: Pod | undefined;
  readonly evictions: readonly Eviction[];
  readonly depth: number;
  readonly rejectedAdmissions: number;
  readonly outages: readonly Outage[];
  readonly summary: string;
  readonly evidence: readonly Evidence[];
  readonly caveats: readonly string[];
  /** The first of its episodes. */
  readonly root: Episode;
  /** Its parts, one node and one cause each. It began with the first. */
  readonly episodes: readonly [Episode, ...Episode[]];
  /** The culprit, with the grounds for naming it. */
  readonly blame: Culprit | undefined;
  readonly rejections: readonly Mark<RejectionMark>[];
}

/** A cascade matches when one of its evictions meets all of these. */
export interface CascadeFilter {
  /** A sequence. Cascades that still last match whenever they began. */
  readonly since?: number;
  readonly node?: string;
  readonly namespace?: string;
  readonly causes?: readonly DisruptionCause[];
}
