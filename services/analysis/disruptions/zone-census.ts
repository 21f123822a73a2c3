import { type History, HOUR_MS, type Node, type Position, partitionPoint, scopes } from '../../kube/index.js';
import { historyAt, hourOf, itself, rangeOf, recalled } from './recall.js';
import { zoneOf } from './zone-witnesses.js';

export interface ZoneCensus {
  readonly nodes: number;
  /** Those of them that are not ready. */
  readonly down: number;
}

/** A zone as it was just before a record changed one of its nodes. */
interface Earlier extends ZoneCensus {
  readonly sequence: number;
}

const endOfHour = recalled(itself<number>, (history, hour) => historyAt(history, (hour + 1) * HOUR_MS - 1));

function isDown({ ready }: Node): boolean {
  return !ready;
}

function censusNow({ state }: History, zone: string): ZoneCensus {
  const nodes = state.setOf(scopes.kind('Node')).by(zoneOf).get(zone);
  return { nodes: nodes.size, down: nodes.where(isDown).size };
}

/** By zone, newest first: the changes of an hour are undone one by one from its end. */
const censusesOfHour = recalled(itself<number>, (history, hour): Map<string, Earlier[]> => {
  const end = endOfHour(history, hour);
  const byZone = new Map<string, Earlier[]>();
  const count = (node: Node | undefined, step: 1 | -1, sequence: number): void => {
    const zone = node && zoneOf(node);
    if (!node || zone === undefined) return;
    const { nodes, down } = byZone.get(zone)?.at(-1) ?? censusNow(end, zone);
    const earlier = { sequence, nodes: nodes + step, down: isDown(node) ? down + step : down };
    if (!byZone.get(zone)?.push(earlier)) byZone.set(zone, [earlier]);
  };
  const range = { after: rangeOf(end, hour * HOUR_MS).after, newestFirst: true };
  for (const { type, model, before, sequence } of end.changesIn([scopes.kind('Node')], range)) {
    if (type !== 'DELETED') count(model, -1, sequence);
    count(before, 1, sequence);
  }
  return byZone;
});

/** A zone at a position of the history. The nodes are read once for all the positions of an hour. */
export function zoneCensusAt(history: History, zone: string, { sequence, timeMs }: Position): ZoneCensus {
  if (sequence === history.position.sequence) return censusNow(history, zone);
  const hour = hourOf(timeMs);
  const censuses = censusesOfHour(history, hour).get(zone) ?? [];
  const undone = partitionPoint(censuses, (earlier) => earlier.sequence > sequence);
  return censuses[undone - 1] ?? censusNow(endOfHour(history, hour), zone);
}
