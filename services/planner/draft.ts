import {
  type ClusterState,
  countOf,
  isActive,
  keyOf,
  listOf,
  type Pod,
  qualifiedName,
  refOf,
  replicaGroupOf,
  scopes,
} from '../kube/index.js';
import {
  assumeUsage,
  bindClaims,
  budgetsOf,
  chargeJob,
  coverageCaveats,
  DEFAULT_PROFILES,
  Forecast,
  footprintOf,
  isFaulty,
  type Obstacle,
  removePod,
  requireNode,
  runningOn,
  Sandbox,
  successorOf,
  withoutPlugins,
  workLostWith,
} from '../simulator/index.js';
import { Agenda } from './agenda.js';
import { Groups } from './groups.js';
import { lastReadyOf } from './movability.js';
import type { Assumptions, Levelled, Plan } from './plan.js';
import { Doubts } from './recovery.js';
import { Relocation } from './relocation.js';
import { Safeguards } from './safeguards.js';
import type { Steered } from './steering.js';

/** A plan being written: the cluster as it would be by now, and the actions that lead there. */
export class Draft {
  readonly sandbox: Sandbox;
  readonly forecast: Forecast;
  readonly groups: Groups;
  readonly doubts: Doubts;
  readonly agenda: Agenda = new Agenda();
  readonly levelled: Map<string, Levelled>;
  moveCount: number = 0;
  private readonly safeguards: Safeguards;
  private readonly downtime = new Map<string, Obstacle>();
  private readonly lostWork: Obstacle[] = [];

  constructor(
    readonly base: ClusterState,
    private readonly assumptions: Assumptions,
    levelled: readonly Levelled[] = [],
    parent?: Draft,
  ) {
    const { profiles = DEFAULT_PROFILES, ignoredPlugins = [] } = assumptions;
    this.sandbox = parent?.sandbox ?? new Sandbox(base, withoutPlugins(profiles, ignoredPlugins));
    this.forecast = new Forecast(profiles);
    this.groups = parent?.groups ?? new Groups(this.sandbox, assumptions);
    this.doubts = parent?.doubts ?? new Doubts(base);
    this.safeguards = parent?.safeguards ?? new Safeguards(this.sandbox);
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

  /** Lets `work` go on from here on a draft that is thrown away, and leaves this one as it was. */
  trial<Result>(work: (draft: Draft) => Result): Result {
    const rollBack = this.sandbox.checkpoint();
    const draft = new Draft(this.base, this.assumptions, [...this.levelled.values()], this);
    draft.moveCount = this.moveCount;
    const result = work(draft);
    rollBack();
    return result;
  }

  setCordons(names: readonly string[], cordoned: boolean): void {
    const { sandbox, state, agenda } = this;
    const changing = names.filter((name) => state.node(name)?.cordoned !== cordoned);
    agenda.onNodes(cordoned ? 'CORDON' : 'UNCORDON', changing, (name) => `${cordoned ? 'Cordon' : 'Uncordon'} ${name}`);
    for (const name of changing) sandbox.setCordoned(requireNode(state, name), cordoned);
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
    const interrupts = !startsReplacementFirst && this.noteHarm(pod);
    const successor = runningOn(state, successorOf(sandbox, pod), move.to ?? '', !isFaulty(pod));
    removePod(sandbox, pod);
    bindClaims(sandbox, successor, move.to ?? '');
    sandbox.put(successor);
    assumeUsage(sandbox, successor, footprint);
    const names = cordons.map((index) => sandbox.snapshot.nodes[index]?.name ?? '');
    this.agenda.evict({ move, successor, startsReplacementFirst, interrupts, cordons: names }, touches);
    if (!startsReplacementFirst && !isFaulty(pod)) this.agenda.expect(successor, workload);
    this.moveCount++;
  }

  /** Books what evicting the pod costs. Returns whether it leaves its workload without a ready pod. */
  noteHarm(pod: Pod): boolean {
    const lost = workLostWith(this.state, pod);
    if (lost) {
      this.lostWork.push({ subject: refOf(pod), reason: `${qualifiedName(pod)} ${lost.reason}` });
      chargeJob(this.sandbox, pod, lost);
      return false;
    }
    const subject = pod.owner ? lastReadyOf(this.state, pod) : refOf(pod);
    const reason = pod.owner
      ? `no pod is ready from the eviction of ${pod.name} until a replacement has started`
      : 'it has no controller, and is gone for good';
    if (subject) this.downtime.set(keyOf(subject), this.downtime.get(keyOf(subject)) ?? { subject, reason });
    return subject !== undefined;
  }

  finish(unresolved: readonly Obstacle[], emptied: readonly string[] = []): Plan {
    this.agenda.rest();
    const { actions } = this.agenda;
    const moves = actions.flatMap(({ move }) => move ?? []);
    const pending = this.base.members(scopes.podsOn(undefined)).filter(isActive).length;
    const takenRoom =
      moves.length > 0 ? 'may take the room that the plan frees or counts on' : 'may need the nodes that it cordons';
    if (pending > 0 && moves.length + emptied.length > 0)
      this.forecast.caveats.add(`${countOf(pending, 'pending pod')} ${takenRoom}.`);
    const caveats = [...(moves.length > 0 ? coverageCaveats(this.base) : []), ...this.forecast.caveats.list()];
    const harm = { downtime: [...this.downtime.values()], lostWork: this.lostWork };
    return {
      ...harm,
      emptied,
      actions,
      moves,
      unresolved,
      caveats,
      after: this.sandbox.seal(),
      levelled: [...this.levelled.values()],
    };
  }
}
