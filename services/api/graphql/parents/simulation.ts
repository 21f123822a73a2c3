import type { Agreement, Disagreement, Exposure } from '../../../analysis/index.js';
import type { Action, Plan } from '../../../planner/index.js';
import type {
  BriefPlacement,
  Move,
  Preemption,
  SchedulerProfiles,
  Simulation,
  StepResult,
} from '../../../simulator/index.js';
import type { View } from '../../view.js';

/** What the configuration says about simulating. Plain data: resolvers read it as `context.settings.simulation`. */
export interface SimulationSettings {
  readonly profiles?: SchedulerProfiles;
}

/** A result, with the cluster in which the pods that it names are found. */
export type Viewed<Result> = Result & { readonly view: View };

export type PlacementParent = Viewed<BriefPlacement>;
export type PreemptionParent = Viewed<Preemption>;
export type MoveParent = Viewed<Move>;
export type StepResultParent = Viewed<StepResult>;
export type SimulationParent = Viewed<Simulation>;
export type ExposureParent = Viewed<Exposure>;
export type AgreementParent = Viewed<Agreement>;
export type DisagreementParent = Viewed<Disagreement>;
export type ActionParent = Viewed<Action>;
export type PlanParent = Viewed<Plan>;
