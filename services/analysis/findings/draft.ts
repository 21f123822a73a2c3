import type { Stage } from '../../kube/index.js';
import type { FindingCause } from './finding.js';

/** What a condition remembers. A rule adds what its words need and cannot read from the state again. */
export type Facts = {
  readonly sinceMs: number;
  readonly cause?: FindingCause;
  /** A condition with another variant is another finding, though its kind and subject are the same. */
  readonly variant?: string;
};

/** A condition as a rule sees it. With no stages it is only remembered, and never shown. */
export interface Draft<Own extends Facts = Facts> {
  readonly stages: readonly Stage[];
  readonly lapsesAtMs?: number;
  /** For `allHeld`. */
  readonly tags?: readonly string[];
  readonly facts: Own;
}
