import {
  type Change,
  type ClusterState,
  type Evidence,
  evidenceOf,
  type History,
  HOUR_MS,
  isPlaced,
  type Pod,
} from '../../kube/index.js';
import { historyAt } from '../disruptions/index.js';
import { rewoundUntil } from './group-replay.js';
import { explainMove, GroupReplay, type Move } from './moves.js';
import { podsOfGroup, type ResolvedGroup } from './pod-group.js';
import { domainOfPod } from './spread.js';

/** A stretch of 5 s or more in which the group had two or more pods, all in one domain. */
export interface Concentration {
  readonly domain: string;
  readonly fromMs: number;
  readonly toMs?: number;
  /** The moves that led there. */
  readonly evidence: readonly Evidence[];
}

interface Stretch {
  readonly domain: string;
  readonly fromMs: number;
  toMs?: number;
  readonly moves: Move[];
}

const SHORTEST_MS = 5000;
const MOST_MOVES = 20;

/** How many placed pods each domain holds, kept up move by move. */
class Tally {
  private readonly domains = new Map<string, string | undefined>();
  private readonly counts = new Map<string | undefined, number>();

  constructor(
    private readonly state: ClusterState,
    private readonly topologyKey: string,
    pods: Iterable<Pod>,
  ) {
    for (const pod of pods) this.update(pod.uid, pod);
  }

  /** Whether the pod came, went or changed its domain. */
  update(uid: string, pod: Pod | undefined): boolean {
    const [wasIn, before] = [this.domains.has(uid), this.domains.get(uid)];
    const isIn = pod !== undefined && isPlaced(pod);
    const domain = isIn ? domainOfPod(pod, this.state.node(pod.nodeName), this.topologyKey) : undefined;
    if (wasIn === isIn && before === domain) return false;
    if (wasIn) this.add(before, -1);
    if (isIn) this.add(domain, 1);
    if (isIn) this.domains.set(uid, domain);
    else this.domains.delete(uid);
    return true;
  }

  get occupied(): number {
    return this.counts.size;
  }

  /** The domain that holds them all, if they are two or more. */
  get sole(): string | undefined {
    return this.counts.size === 1 && this.domains.size > 1 ? this.counts.keys().next().value : undefined;
  }

  private add(domain: string | undefined, step: number): void {
    const count = (this.counts.get(domain) ?? 0) + step;
    if (count === 0) this.counts.delete(domain);
    else this.counts.set(domain, count);
  }
}

function stretchesOf(history: History, group: ResolvedGroup, topologyKey: string, from: History): Stretch[] {
  const replay = new GroupReplay(history, group, from);
  const tally = new Tally(replay.state, topologyKey, replay.pods.values());
  const stretches: Stretch[] = [];
  let open: Stretch | undefined;
  let leading: Move[] = [];
  const settle = (timeMs: number): void => {
    const domain = tally.sole;
    if (domain === open?.domain) return;
    if (open) open.toMs = timeMs;
    open = domain === undefined ? undefined : { domain, fromMs: timeMs, moves: leading.slice(-MOST_MOVES) };
    if (open) stretches.push(open);
    leading = [];
  };
  settle(from.position.timeMs);
  for (const { move, next } of replay.moves()) {
    const { kind, uid, name } = move.model;
    const { occupied } = tally;
    const touched = kind === 'Node' ? [...replay.pods.values()].filter(({ nodeName }) => nodeName === name) : [];
    const moved =
      kind === 'Pod'
        ? tally.update(uid, replay.pods.get(uid))
        : touched.filter((pod) => tally.update(pod.uid, pod)).length > 0;
    const isCordon = move.model.kind === 'Node' && move.model.cordoned && touched.length > 0 && !isCordoned(move);
    // What came before the group last gained a domain did not lead here.
    if (tally.occupied > occupied && occupied > 0) leading = [];
    else if (moved || isCordon) leading.push(move);
    const isFilling = open && moved && tally.sole === open.domain && replay.pods.get(uid)?.deletionDueMs === undefined;
    if (open && isFilling && open.moves.length < MOST_MOVES && move.type !== 'DELETED') open.moves.push(move);
    if (!(move.listed && next?.listed && next.timeMs - move.timeMs < SHORTEST_MS)) settle(move.timeMs);
  }
  return stretches;
}

function isCordoned({ before }: Move): boolean {
  return before?.kind === 'Node' && before.cordoned;
}

function evidenceOfMove(history: History, move: Move): Evidence {
  const { model } = move as Change<Pod>;
  const isFound = move.listed && !move.before && model.kind === 'Pod';
  return evidenceOf(model, isFound ? `${model.name} found on ${model.nodeName}` : explainMove(history, move).summary);
}

/** Those that lasted to the sequence `since` or later, oldest first. */
export function concentrationsOf(
  history: History,
  group: ResolvedGroup,
  topologyKey: string,
  since: number = 0,
): Concentration[] {
  const sinceMs = history.at(since).position.timeMs;
  const isClear = (state: ClusterState): boolean =>
    new Tally(state, topologyKey, podsOfGroup(state, group)).sole === undefined;
  const clear = rewoundUntil(history, since, isClear);
  // An hour more, for the moves that led there. A stretch cut off by that ended before `since`.
  return stretchesOf(history, group, topologyKey, historyAt(history, clear.position.timeMs - HOUR_MS))
    .filter(
      ({ fromMs, toMs }) => (toMs ?? history.position.timeMs) - fromMs >= SHORTEST_MS && (toMs ?? Infinity) > sinceMs,
    )
    .map(({ moves, ...stretch }) => ({ ...stretch, evidence: moves.map((move) => evidenceOfMove(history, move)) }));
}
