// Upstream: `updateStatefulSet`, pkg/controller/statefulset/stateful_set_control.go.
import {
  type Claim,
  type ClusterState,
  isActive,
  isFinished,
  isReady,
  keyOf,
  type Pod,
  podsOf,
  qualifiedName,
  type Ref,
} from '../../kube/index.js';
import { refusalToCreate } from '../admission/admit.js';
import type { Aftermath } from '../aftermath.js';
import { removePod } from '../pod-life.js';
import { withDefaultClass } from '../volumes.js';
import { type Blueprint, blueprintOf } from './blueprint.js';
import { REVISION_LABEL, Rollout, type Standing, type Terms } from './rollout.js';

function ordinalOf({ name }: Pod): number {
  return Number(name.slice(name.lastIndexOf('-') + 1));
}

export class StatefulSetRollout extends Rollout {
  private readonly first: number;
  private readonly end: number;
  private readonly newest: Blueprint | undefined;
  /** For the ordinals below the partition. */
  private readonly former: Blueprint | undefined;

  private readonly hadPods: ReadonlySet<string>;

  constructor(state: ClusterState, workload: Ref, terms: Terms) {
    super(workload, terms);
    this.first = terms.firstOrdinal ?? 0;
    this.end = this.first + (terms.desired ?? 0);
    const pods = podsOf(state, workload).filter(isActive);
    this.hadPods = new Set(pods.map(({ name }) => name));
    const newest = blueprintOf(
      state,
      terms,
      pods.filter((pod) => this.isNewest(pod)),
    );
    const revision = terms.updateRevision && { [REVISION_LABEL]: terms.updateRevision };
    this.newest = newest && { ...newest, labels: { ...newest.labels, ...revision } };
    this.former =
      blueprintOf(
        state,
        undefined,
        pods.filter((pod) => !this.isNewest(pod)),
      ) ?? this.newest;
  }

  get limit(): string {
    return 'a StatefulSet waits for each pod to be ready';
  }

  advance(aftermath: Aftermath): void {
    const { state } = aftermath;
    const isOrdered = !this.terms.parallel;
    for (let ordinal = this.first; ordinal < this.end; ordinal++) {
      const pod = state.pod(this.namespace, `${this.workload.name}-${ordinal}`);
      if (pod && isFinished(pod)) removePod(aftermath.sandbox, pod);
      if ((!pod || isFinished(pod)) && !this.createOrdinal(aftermath, ordinal)) return;
      if (isOrdered && !(pod && isReady(pod))) return;
    }
    const pods = podsOf(state, this.workload).toSorted((a, b) => ordinalOf(b) - ordinalOf(a));
    for (const pod of pods.filter((each) => !this.isWanted(each))) {
      if (isActive(pod)) aftermath.retire(pod, 'scaled down', keyOf(pod));
      if (isOrdered) return;
    }
    const next = pods.find((pod) => this.isWanted(pod) && this.isUpdated(pod) && !(this.isNewest(pod) && isReady(pod)));
    if (next && isActive(next) && !this.isNewest(next)) aftermath.retire(next, 'removed by the rollout', keyOf(next));
  }

  standing(state: ClusterState): Standing {
    const pods = podsOf(state, this.workload).filter(isActive);
    const stays = (pod: Pod): boolean => this.isWanted(pod) && (this.isNewest(pod) || !this.isUpdated(pod));
    const current = pods.filter(stays);
    const setting =
      this.terms.strategy === 'OnDelete' ? 'strategy is OnDelete' : `partition is ${this.terms.partition}`;
    return {
      wanted: this.end - this.first,
      current,
      outdated: pods.filter((pod) => !stays(pod)),
      restraint: current.every((pod) => this.isNewest(pod)) ? undefined : `its ${setting}`,
    };
  }

  private isWanted(pod: Pod): boolean {
    return ordinalOf(pod) >= this.first && ordinalOf(pod) < this.end;
  }

  private isNewest({ labels }: Pod): boolean {
    return this.terms.updateRevision === undefined || labels[REVISION_LABEL] === this.terms.updateRevision;
  }

  /** The controller brings it up to date by itself. */
  private isUpdated(pod: Pod): boolean {
    return this.terms.strategy !== 'OnDelete' && ordinalOf(pod) >= (this.terms.partition ?? 0);
  }

  private createOrdinal(aftermath: Aftermath, ordinal: number): boolean {
    const name = `${this.workload.name}-${ordinal}`;
    const blueprint = ordinal < (this.terms.partition ?? 0) ? this.former : this.newest;
    const own = this.createClaims(aftermath, name);
    if (!own) return false;
    // A blueprint taken from another replica names that one's claims.
    const isOfReplica = (claimName: string): boolean =>
      claimName.replace(/\d+$/, '').endsWith(`-${this.workload.name}-`);
    const named = blueprint?.spec.claimNames ?? [];
    if (own.length === 0 && named.some(isOfReplica))
      aftermath.forecast.caveats.addAbout(qualifiedName(this.workload), 'its claim templates were not recorded');
    const claimNames = [...own, ...named.filter((claimName) => !isOfReplica(claimName))];
    const withClaims = blueprint &&
      own.length + named.length > 0 && { ...blueprint, spec: { ...blueprint.spec, claimNames } };
    const slot = keyOf({ kind: 'Pod', namespace: this.namespace, name });
    return this.create(aftermath, withClaims || blueprint, { slot, name, reason: 'created by its StatefulSet' });
  }

  /** The names of the replica's own claims, or undefined when one is refused. */
  private createClaims({ sandbox, state }: Aftermath, podName: string): string[] | undefined {
    const names: string[] = [];
    const hasUnrecorded = this.hadPods.has(podName) && !state.covers('PersistentVolumeClaim');
    for (const template of this.terms.claimTemplates ?? []) {
      const name = `${template.name}-${podName}`;
      names.push(name);
      if (hasUnrecorded || state.get('PersistentVolumeClaim', this.namespace, name)) continue;
      const identity = { namespace: this.namespace, name, uid: `simulated-${sandbox.nextSerial()}`, ...state.position };
      const claim: Claim = withDefaultClass(state, {
        ...template,
        ...identity,
        kind: 'PersistentVolumeClaim',
        labels: {},
      });
      const refusal = refusalToCreate(sandbox, claim);
      if (refusal) {
        this.refusal = `claim ${name}: ${refusal}`;
        return undefined;
      }
      sandbox.put(claim);
    }
    return names;
  }
}
