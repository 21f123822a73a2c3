import { keyOf, type ModelKind, modelOf, scopes, scopesOf } from '../../services/kube/index.js';
import { IN_MEMORY, isObjectChange, type LogRecord, SqliteLog } from '../../services/log/index.js';
import type { RecordedHistory } from '../../services/projector/index.js';

const KINDS: ModelKind[] = ['Pod', 'Node', 'Deployment'];

export const plain = (value: unknown) => JSON.parse(JSON.stringify(value));

export async function logOfRecords(records: readonly LogRecord[], path = IN_MEMORY) {
  const log = SqliteLog.open(path, 'test');
  await log.append(records);
  return log;
}

/** The objects after these records, by a fold that knows nothing of history's tables. */
export function naiveState(records: readonly LogRecord[]) {
  const objects = new Map();
  for (const record of records.filter(isObjectChange)) {
    const model = modelOf(record.object, record)!;
    if (record.type === 'DELETED') objects.delete(keyOf(model));
    else objects.set(keyOf(model), model);
  }
  const all = [...objects.keys()].sort().map((key) => objects.get(key));
  return {
    objects: plain(KINDS.map((kind) => all.filter((model) => model.kind === kind))),
    onNodes: [0, 1, 2].map((n) =>
      all.filter((model) => model.nodeName === `node-${n}`).map(({ sequence }) => sequence),
    ),
  };
}

export function storedState({ state }: RecordedHistory) {
  // The nodes first: once all pods are read, a node's are taken from them.
  const onNodes = [0, 1, 2].map((n) => state.podsOn(`node-${n}`).map(({ sequence }) => sequence));
  return { objects: plain(KINDS.map((kind) => state.members(scopes.kind(kind)))), onNodes };
}

/** Everything that history can be asked about the stretch after `since`. */
export function everyAnswer(history: RecordedHistory, since = 0) {
  const range = { after: since };
  const pods = history.lastSeenIn(scopes.kind('Pod'), since).map(({ model }) => model);
  return plain({
    position: history.position,
    state: storedState(history),
    kinds: history.coverage().kinds,
    entries: [{}, { node: 'node-1' }, { name: 'pod-1' }, { kinds: ['Event'] }].map((filter) =>
      history.entries(filter, range),
    ),
    net: history.netEntries({}, since),
    pods,
    scoped: [...new Set(pods.flatMap(scopesOf))].map((scope) => history.changesIn([scope], range)),
    conditions: history.conditions({ since }),
  });
}
