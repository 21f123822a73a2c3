import { countOf, formatBytes, formatPercent, nodeRef, type Pod, qualifiedName, refOf } from '../../kube/index.js';
import type { Obstacle } from '../../simulator/index.js';
import type { Draft } from '../draft.js';
import type { Loads } from '../loads.js';
import { isHealthy } from '../relocation.js';
import { Room } from '../room.js';
import { type Anchorage, anchoragesIn, type Candidate } from './candidates.js';
import type { Choice } from './choice.js';
import { Usher } from './seating.js';
import { Reserve } from './survival.js';

/** Each move is played at least twice, and a plan must come within a query's deadline. */
const MOST_MOVES = 1000;
const MOST_RETREATS = 300;
/** Once this many nodes have been looked at, the pods that have a seat keep it. */
const MOST_RESEATING_EFFORT = 3_000_000;

function amountOf(resource: string, amount: number): string {
  if (resource === 'pods') return countOf(Math.floor(amount), 'pod');
  if (resource === 'cpu') return `${Math.floor(amount)}m of cpu`;
  return `${/memory|storage|hugepages/.test(resource) ? formatBytes(amount) : Math.floor(amount)} of ${resource}`;
}

/** Says by arithmetic whether one more node could go. It knows less than the scheduler, and is much faster. */
export class Chooser {
  /** Those that cost the least room first. */
  readonly candidates: readonly Candidate[];
  private readonly room: Room;
  private readonly usher: Usher;
  private readonly reserve?: Reserve;
  private readonly anchorages: readonly Anchorage[];
  private readonly open: readonly number[];
  /** By resource: the room on all open nodes. */
  private readonly spare: readonly number[];
  /** By resource: what its pods take of the spare room, and its own part of it. */
  private readonly costs: ReadonlyMap<Candidate, readonly number[]>;

  constructor(
    private readonly draft: Draft,
    loads: Loads,
    candidates: readonly Candidate[],
    survive: string | undefined,
  ) {
    const { sandbox, state } = draft;
    this.room = new Room(
      sandbox,
      loads,
      candidates.flatMap(({ pods }) => pods),
    );
    this.usher = new Usher(this.room);
    this.reserve = survive === undefined ? undefined : new Reserve(sandbox, survive);
    this.anchorages = anchoragesIn(state);
    this.open = sandbox.snapshot.nodes.flatMap((node, index) => (isHealthy(node) ? index : []));
    const { resources } = this.room;
    this.spare = resources.map((_, at) => this.open.reduce((sum, index) => sum + this.roomOn(index, at), 0));
    this.costs = new Map(
      candidates.map((each) => [
        each,
        resources.map((_, at) => this.demandOf(each, at) + (isHealthy(each.node) ? this.roomOn(each.index, at) : 0)),
      ]),
    );
    const sorted = this.cheapestFirst(candidates);
    this.candidates = this.reserve?.largestDomainFirst(sorted) ?? sorted;
  }

  get effort(): number {
    return this.usher.effort;
  }

  /** The most of these that could go beside the choice, if pods could be cut to size. */
  mostBeside({ candidates }: Choice, others: readonly Candidate[]): number {
    const counts = this.spare.map((spare, at) => {
      let left = spare - this.costOf(candidates, at);
      const costs = others.map((each) => this.costOf([each], at)).sort((a, b) => a - b);
      return costs.filter((cost) => {
        left -= cost;
        return left >= 0;
      }).length;
    });
    return Math.min(...counts);
  }

  /** The choice with one more node, or why there is none. */
  widened(choice: Choice, candidate: Candidate): Choice | Obstacle {
    const candidates = [...choice.candidates, candidate];
    const closed = new Set(candidates.map(({ index }) => index));
    const reason = this.shortageIn(candidates, closed, choice.seating.size + candidate.pods.length);
    if (reason) return { subject: nodeRef(candidate.node.name), reason };
    const anchorage = this.anchorages.find(
      ({ nodeNames }) => nodeNames.includes(candidate.node.name) && !this.keepsOneOf(nodeNames, closed),
    );
    if (anchorage) return anchorage.hold;
    const kept = new Map([...choice.seating].filter(([, node]) => node !== candidate.index));
    const displaced = [...choice.seating.keys()].filter((pod) => !kept.has(pod));
    const mayReseat = this.effort < MOST_RESEATING_EFFORT;
    let seating = this.usher.seat([...candidate.pods, ...displaced], kept, closed, mayReseat ? MOST_RETREATS : 0);
    if ('kind' in seating && kept.size > 0 && mayReseat && this.room.isAllowedSomewhere(seating))
      seating = this.usher.seat(
        candidates.flatMap(({ pods }) => pods),
        new Map(),
        closed,
        MOST_RETREATS,
      );
    return 'kind' in seating ? this.obstacleOf(seating, candidate) : { candidates, seating };
  }

  private shortageIn(candidates: readonly Candidate[], closed: ReadonlySet<number>, moves: number): string | undefined {
    if (this.open.every((index) => closed.has(index))) return 'no other node takes pods';
    const { resources, loads } = this.room;
    for (const [at, resource] of resources.entries()) {
      const lacking = this.costOf(candidates, at) - (this.spare[at] as number);
      const demand = lacking > 0 ? candidates.reduce((sum, each) => sum + this.demandOf(each, at), 0) : 0;
      if (demand === 0) continue;
      const limit = resource === 'cpu' || resource === 'memory' ? ` up to ${formatPercent(loads.limit)}` : '';
      const left = amountOf(resource, Math.max(demand - lacking, 0));
      return `its pods need room for ${amountOf(resource, demand)}, and the other nodes have room for ${left}${limit}`;
    }
    const domain = this.reserve?.vitalDomain(closed);
    if (domain !== undefined) return `without it, too little room would be left after the loss of ${domain}`;
    return this.draft.moveCount + moves > MOST_MOVES
      ? `the plan has reached its limit of ${MOST_MOVES} moves`
      : undefined;
  }

  private keepsOneOf(nodeNames: readonly string[], closed: ReadonlySet<number>): boolean {
    const { state, sandbox } = this.draft;
    return nodeNames.some((name) => !closed.has(sandbox.snapshot.indexOf(name)) && !state.node(name)?.cordoned);
  }

  private obstacleOf(misfit: Pod, { node }: Candidate): Obstacle {
    const whyNowhere = (draft: Draft): string => {
      draft.setCordons([node.name], true);
      const relocation = draft.relocation(misfit, false);
      return relocation.unsteered.best.length > 0 ? '' : ` (${relocation.misfit().message})`;
    };
    const reason = this.room.isAllowedSomewhere(misfit)
      ? `finds no node with room for it up to ${formatPercent(this.room.loads.limit)}`
      : `fits on no other node${this.draft.trial(whyNowhere)}`;
    return { subject: refOf(misfit), reason: `${qualifiedName(misfit)} ${reason}` };
  }

  /** Nodes of one size cost the same room, and among them the one with the least to move comes first. */
  private cheapestFirst(candidates: readonly Candidate[]): Candidate[] {
    const { loads } = this.room;
    return candidates
      .map((candidate) => {
        const shares = this.spare.map((spare, at) => this.costOf([candidate], at) / (spare || 1));
        const bulk = candidate.pods.reduce((sum, pod) => sum + loads.sizeOf(pod), 0);
        return { candidate, bulk, cost: Math.fround(Math.max(...shares)) };
      })
      .sort((a, b) => a.cost - b.cost || a.bulk - b.bulk || a.candidate.pods.length - b.candidate.pods.length)
      .map(({ candidate }) => candidate);
  }

  private costOf(candidates: readonly Candidate[], at: number): number {
    return candidates.reduce((sum, each) => sum + (this.costs.get(each)?.[at] ?? 0), 0);
  }

  private demandOf({ pods }: Candidate, at: number): number {
    return pods.reduce((sum, pod) => sum + (this.room.demandOf(pod)[at] as number), 0);
  }

  private roomOn(index: number, at: number): number {
    return Math.max(this.room.free[index]?.[at] ?? 0, 0);
  }
}
