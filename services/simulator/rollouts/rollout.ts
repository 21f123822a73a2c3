import {
  type ClusterState,
  type Controller,
  InputError,
  type Owner,
  type Pod,
  type Ref,
  workloadName,
} from '../../kube/index.js';
import type { Aftermath } from '../aftermath.js';
import { inventPod } from '../pod-life.js';
import type { Blueprint } from './blueprint.js';

/** The label by which StatefulSets and DaemonSets tell their pods' versions apart. */
export const REVISION_LABEL = 'controller-revision-hash';

/** What a workload asks for. It is its controller, where that was recorded. */
export type Terms = Partial<Controller> & { readonly desired?: number };

export interface Standing {
  readonly wanted: number;
  /** Active pods that the controller means to keep. */
  readonly current: readonly Pod[];
  /** Active pods that it means to replace. */
  readonly outdated: readonly Pod[];
  /** Why it leaves pods of an older template alone. */
  readonly restraint?: string;
}

/** One controller at work on one workload. */
export abstract class Rollout {
  /** Why a pod could not be created in the last pass. */
  refusal: string | undefined;
  /** Why the pods that it created do not become ready. */
  fault: string | undefined;

  constructor(
    readonly workload: Ref,
    protected readonly terms: Terms,
  ) {}

  protected get namespace(): string {
    return this.workload.namespace ?? '';
  }

  /** One pass of the controller: all that it can do without waiting for a pod to start or to go. */
  abstract advance(aftermath: Aftermath): void;

  abstract standing(state: ClusterState): Standing;

  /** The setting that keeps it from removing more old pods. */
  abstract get limit(): string;

  /** Whether the pod was admitted. */
  protected create(
    aftermath: Aftermath,
    blueprint: Blueprint | undefined,
    { slot, reason, name, owner = this.workload }: { slot: string; reason: string; name?: string; owner?: Owner },
  ): boolean {
    if (!blueprint)
      throw new InputError(`Neither a pod nor the template of ${workloadName(this.workload)} was recorded.`);
    const { footprint, fault } = blueprint;
    const pod = inventPod(aftermath.sandbox, this.namespace, { kind: owner.kind, name: owner.name }, blueprint, name);
    const refusal =
      blueprint.refusal ?? aftermath.arrivals.admit({ pod, slot, reason, footprint, isFaulty: fault !== undefined });
    this.refusal = refusal ?? this.refusal;
    if (!refusal) this.fault = fault ?? this.fault;
    return refusal === undefined;
  }
}
