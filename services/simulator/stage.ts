import type { Manifest, Model } from '../kube/index.js';
import type { Aftermath } from './aftermath.js';
import type { Rollouts } from './rollouts/rollouts.js';

/** The stored manifest of a recorded version of an object. */
export type ManifestReader = (model: Model) => Manifest | undefined;

/** What one step of a simulation acts on. */
export interface Stage {
  readonly aftermath: Aftermath;
  readonly rollouts: Rollouts;
  readonly manifestOf: ManifestReader;
  /** What earlier steps applied, by `keyOf`. */
  readonly applied: Map<string, Manifest>;
}
