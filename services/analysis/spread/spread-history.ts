import {
  formatTime,
  gapCaveats,
  type History,
  HOSTNAME_LABEL,
  InputError,
  isReady,
  type Position,
} from '../../kube/index.js';
import type { PodFate } from '../disruptions/index.js';
import { type Concentration, concentrationsOf } from './concentrations.js';
import { explainMove, GroupReplay, type Move } from './moves.js';
import type { Outage } from './outage.js';
import { outagesOf } from './outages.js';
import { type PodGroup, podsOfGroup, type ResolvedGroup, resolveGroup } from './pod-group.js';
import { requireTopologyKey, type Spread, silentNodeCaveats, withCaveats } from './spread.js';

export interface SpreadPoint extends Position, PodFate {
  readonly spread: Spread;
}

/** Listed records this close together belong to one list. */
const LIST_PAUSE_MS = 5000;

function isWithinList(move: Move, next: Move | undefined): boolean {
  return move.listed && next?.listed === true && next.timeMs - move.timeMs < LIST_PAUSE_MS;
}

/** A workload or a Service that has been deleted still has a history. */
function resolveEver(history: History, of: PodGroup, since: number): ResolvedGroup {
  try {
    return resolveGroup(history.state, of);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    const name = (of.workload ?? of.service)?.replace(/^.*\//s, '') ?? of.namespace;
    const kinds = ['Deployment', 'StatefulSet', 'DaemonSet', 'Service', 'Namespace'] as const;
    const lastSequences = kinds.flatMap((kind) => {
      const last = history.lastSeen({ kind, name, namespace: kind === 'Namespace' ? undefined : of.namespace });
      return last ? last.sequence - 1 : [];
    });
    for (const sequence of [...lastSequences, since]) {
      try {
        return resolveGroup(history.at(sequence).state, of);
      } catch {
        // The first error describes the position that was asked about.
      }
    }
    throw error;
  }
}

/** Each part is worked out only when it is asked for. */
export class SpreadHistory {
  private readonly group: ResolvedGroup;
  private readonly from: History;

  constructor(
    private readonly history: History,
    of: PodGroup,
    private readonly topologyKey: string = HOSTNAME_LABEL,
    since: number = 0,
  ) {
    requireTopologyKey(topologyKey);
    this.group = resolveEver(history, of, since);
    this.from = history.at(since);
  }

  /** The spread at `since`, then one point for each change to it. A list is one change. */
  points(first: number = Infinity, afterSequence: number = -1): SpreadPoint[] {
    const points: SpreadPoint[] = [];
    if (first <= 0) return points;
    for (const point of this.pointsFrom(this.history.at(Math.max(afterSequence, this.from.position.sequence)))) {
      if (point.sequence > afterSequence) points.push(point);
      if (points.length >= first) break;
    }
    return points;
  }

  concentrations(): Concentration[] {
    return concentrationsOf(this.history, this.group, this.topologyKey, this.from.position.sequence);
  }

  outages(): Outage[] {
    return outagesOf(this.history, this.group, this.from.position.sequence);
  }

  caveats(): string[] {
    const { history, from } = this;
    const caveats = gapCaveats(history, from.position.timeMs, history.position.timeMs);
    const [opening] = this.points(1);
    if (opening && from.position.sequence === history.start.sequence && opening.spread.pods > 0)
      caveats.push(
        `The record begins at ${formatTime(opening.timeMs)}: how the pods came to be where they were then is unknown.`,
      );
    const pods = podsOfGroup(history.state, this.group);
    if (opening?.spread.ready === 0 && opening.spread.pods > 0 && !pods.some(isReady) && this.outages().length === 0)
      caveats.push('No pod of the group was ready at any time in the record, so no outage can be dated.');
    if (!history.state.covers('Node')) caveats.push('Nodes were not recorded: empty domains are missing.');
    return [...caveats, ...silentNodeCaveats(history.state, this.group)];
  }

  private *pointsFrom(from: History): Generator<SpreadPoint> {
    const { history, topologyKey } = this;
    const replay = new GroupReplay(history, this.group, from, topologyKey);
    let figures = replay.figures();
    const pointAt = ({ sequence, timeMs }: Position, why: PodFate): SpreadPoint => ({
      sequence,
      timeMs,
      ...why,
      spread: withCaveats(figures, this.group, () => history.at(sequence).state),
    });
    const opening = { cause: 'UNKNOWN', summary: 'as it stood at the start' } as const;
    let last = pointAt(from.position, opening);
    // The list that opens the log is where things stood, not something that happened.
    let isOpening = from.position.sequence === history.start.sequence;
    if (!isOpening) yield last;
    for (const { move, next } of replay.moves()) {
      const isFirstList = isOpening && move.listed && !move.before;
      if (isOpening && !isFirstList) yield last;
      isOpening = isFirstList;
      if (isWithinList(move, next)) continue;
      const earlier = figures;
      figures = replay.figures();
      if (isOpening) last = pointAt(move, opening);
      if (isOpening || figures === earlier) continue;
      const why = move.listed
        ? ({ cause: 'UNKNOWN', summary: 'as found after a gap in the record' } as const)
        : explainMove(history, move);
      last = pointAt(move, why);
      yield last;
    }
    if (isOpening) yield last;
  }
}
