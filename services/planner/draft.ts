import {
  type ClusterState,
  countOf,
  isActive,
  keyOf,
  listOf,
  type Pod,
  refOf,
  replicaGroupOf,
  scopes,
  workloadName,
} from '../kube/index.js';
import {
  assumeUsage,
  budgetsOf,
  coverageCaveats,
  DEFAULT_PROFILES,
  Forecast,
  footprintOf,
  isFaulty,
  type Obstacle,
  removePod,
  runningOn,
  Sandbox,
  successorOf,
  withoutPlugins,
} from '../simulator/index.js';
import { Agenda } from './agenda.js';
import { Groups } from './groups.js';
import { lastReadyOf } from './movability.js';
import type { Assumptions, Levelled, Plan } from './plan.js';
import { Relocation } from './relocation.js';
import { Safeguards } from './safeguards.js';
import type { Steered } from './steering.js';

/** A plan being written: the cluster as it would be by now, and the actions that lead there. */
export class Draft {
  readonly sandbox: Sandbox;
  readonly forecast: Forecast;
  readonly groups: Groups;
  readonly agenda: Agenda = new Agenda();
  readonly levelled: Map<string, Levelled>;
  moveCount: number = 0;
  private readonly safeguards: Safeguards;

  constructor(
    readonly base: ClusterState,
    assumptions: Assumptions,
    levelled: readonly Levelled[] = [],
  ) {
    const { profiles = DEFAULT_PROFILES, ignoredPlugins = [] } = assumptions;
    this.sandbox = new Sandbox(base, withoutPlugins(profiles, ignoredPlugins));
    this.forecast = new Forecast(profiles);
    this.groups = new Groups(this.sandbox, assumptions);
    this.safeguards = new Safeguards(this.sandbox);
    this.levelled = new Map(levelled.map((each) => [keyOf(each.workload), each]));
    if (ignoredPlugins.length > 0)
      this.forecast.caveats.add(
        `The log shows the scheduler ignoring ${listOf(ignoredPlugins)}. The plan assumes that it still does, ` +
          'and later pods may break the same rules again.',
      );
  }

  get state(): ClusterState {
    return this.sandbox.state;
  }

  relocation(pod: Pod, startsReplacementFirst: boolean): Relocation {
    return new Relocation(this.sandbox, this.groups, this.safeguards, pod, startsReplacementFirst);
  }

  /** With `overlaps`, the next move need not wait for this one's replacement unless the two are related. */
  commit(
    { pod, startsReplacementFirst }: Relocation,
    { decision, cordons }: Steered,
    reason: string,
    overlaps: boolean,
  ): void {
    const { sandbox, state } = this;
    const move = this.forecast.moveOf(pod, pod.nodeName, decision, reason);
    const footprint = footprintOf(state, pod);
    const workload = replicaGroupOf(state, pod) ?? refOf(pod);
    const { requiredAffinity, requiredAntiAffinity, preferredAffinity, preferredAntiAffinity } = pod.spec;
    const hasTerms = requiredAffinity ?? requiredAntiAffinity ?? preferredAffinity ?? preferredAntiAffinity;
    // A pod that is still terminating would count in another's affinity, which the prediction left out.
    const isUnrelated = overlaps && !hasTerms && sandbox.snapshot.pods.mayMind(pod).size === 0;
    const services = this.groups.holding(pod).flatMap(({ subject }) => (subject.kind === 'Service' ? subject : []));
    const touches = isUnrelated ? [workload, ...services, ...budgetsOf(state, pod)] : undefined;
    const interrupts = !startsReplacementFirst && this.noteInterruption(pod);
    const successor = runningOn(state, successorOf(sandbox, pod), move.to ?? '', !isFaulty(pod));
    removePod(sandbox, pod);
    sandbox.put(successor);
    assumeUsage(sandbox, successor, footprint);
    const names = cordons.map((index) => sandbox.snapshot.nodes[index]?.name ?? '');
    this.agenda.evict({ move, successor, startsReplacementFirst, interrupts, cordons: names }, touches);
    if (!startsReplacementFirst && !isFaulty(pod)) this.agenda.expect(successor, workload);
    this.moveCount++;
  }

  /** Whether evicting the pod leaves its workload without a ready one. If so, the plan says it. */
  noteInterruption(pod: Pod): boolean {
    const workload = lastReadyOf(this.state, pod);
    if (!workload) return false;
    const name = `${workload.namespace}/${workloadName(workload)}`;
    this.forecast.caveats.addAbout(name, 'no pod is ready from the eviction until its replacement has started');
    return true;
  }

  finish(unresolved: readonly Obstacle[]): Plan {
    this.agenda.rest();
    const { actions } = this.agenda;
    const moves = actions.flatMap(({ move }) => move ?? []);
    const pending = this.base.members(scopes.podsOn(undefined)).filter(isActive).length;
    if (pending > 0 && moves.length > 0)
      this.forecast.caveats.add(`${countOf(pending, 'pending pod')} may take the room that the plan frees.`);
    const caveats = [...(moves.length > 0 ? coverageCaveats(this.base) : []), ...this.forecast.caveats.list()];
    return { actions, moves, unresolved, caveats, after: this.sandbox.seal(), levelled: [...this.levelled.values()] };
  }
}
