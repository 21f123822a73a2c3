import {
  type Change,
  type ClusterState,
  type Evidence,
  evidenceOf,
  type History,
  HOUR_MS,
  type Pod,
} from '../../kube/index.js';
import { historyAt } from '../disruptions/index.js';
import { rewoundUntil } from './group-replay.js';
import { explainMove, GroupReplay, type Move } from './moves.js';
import { podsOfGroup, type ResolvedGroup } from './pod-group.js';
import { SpreadTally } from './tally.js';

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

function stretchesOf(history: History, group: ResolvedGroup, topologyKey: string, from: History): Stretch[] {
  const replay = new GroupReplay(history, group, from, topologyKey);
  const { tally } = replay;
  const stretches: Stretch[] = [];
  let open: Stretch | undefined;
  let leading: Move[] = [];
  const settle = (timeMs: number): void => {
    const domain = tally.soleDomain;
    if (domain === open?.domain) return;
    if (open) open.toMs = timeMs;
    open = domain === undefined ? undefined : { domain, fromMs: timeMs, moves: leading.slice(-MOST_MOVES) };
    if (open) stretches.push(open);
    leading = [];
  };
  settle(from.position.timeMs);
  let occupied = tally.occupiedCount;
  for (const { move, next, shifted } of replay.moves()) {
    const { model } = move;
    const isCordon = model.kind === 'Node' && model.cordoned && tally.hasPodsOn(model.name) && !isCordoned(move);
    // What came before the group last gained a domain did not lead here.
    if (tally.occupiedCount > occupied && occupied > 0) leading = [];
    else if (shifted || isCordon) leading.push(move);
    occupied = tally.occupiedCount;
    const isFilling = shifted && tally.soleDomain === open?.domain && tally.pod(model.uid)?.deletionDueMs === undefined;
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
    new SpreadTally(state, topologyKey, podsOfGroup(state, group)).soleDomain === undefined;
  const clear = rewoundUntil(history, since, isClear);
  // An hour more, for the moves that led there. A stretch cut off by that ended before `since`.
  return stretchesOf(history, group, topologyKey, historyAt(history, clear.position.timeMs - HOUR_MS))
    .filter(
      ({ fromMs, toMs }) => (toMs ?? history.position.timeMs) - fromMs >= SHORTEST_MS && (toMs ?? Infinity) > sinceMs,
    )
    .map(({ moves, ...stretch }) => ({ ...stretch, evidence: moves.map((move) => evidenceOfMove(history, move)) }));
}
