// How the summary's objects are written down.
import { UUID } from '../kube/index.js';
import type { KnownObject } from './log.js';

const NEXT_UUID = 0;
const UUID_DIGITS = 32;

/** The objects of one kind, field by field: like values compress best side by side. */
export interface Columns {
  readonly namespaces: readonly (string | null)[];
  readonly names: readonly string[];
  readonly uids: readonly (string | typeof NEXT_UUID | null)[];
  /** The UUIDs, end to end and without dashes. */
  readonly uuidDigits: string;
  readonly versions: readonly (string | null)[];
  /** Each sequence as its distance from the one before. */
  readonly steps: readonly number[];
}

/** One object. Earlier releases stored a list of these. */
export type Row = [
  namespace: string | null,
  name: string,
  uid: string | null,
  version: string | null,
  sequence: number,
];

function withDashes(digits: string): string {
  return [digits.slice(0, 8), digits.slice(8, 12), digits.slice(12, 16), digits.slice(16, 20), digits.slice(20)].join(
    '-',
  );
}

export function columnsOf(objects: readonly KnownObject[]): Columns {
  const uids = objects.map(({ uid }) => (uid && UUID.test(uid) ? NEXT_UUID : (uid ?? null)));
  const uuids = objects.filter((_, at) => uids[at] === NEXT_UUID).map(({ uid }) => uid);
  return {
    namespaces: objects.map(({ namespace }) => namespace ?? null),
    names: objects.map(({ name }) => name),
    uids,
    uuidDigits: uuids.join('').replaceAll('-', ''),
    versions: objects.map(({ resourceVersion }) => resourceVersion ?? null),
    steps: objects.map(({ sequence }, at) => sequence - (objects[at - 1]?.sequence ?? 0)),
  };
}

function* rowsIn({ namespaces, names, uids, uuidDigits, versions, steps }: Columns): Generator<Row> {
  let sequence = 0;
  let uuidsRead = 0;
  const nextUuid = (): string => withDashes(uuidDigits.slice(uuidsRead * UUID_DIGITS, ++uuidsRead * UUID_DIGITS));
  for (const [at, name] of names.entries()) {
    const uid = uids[at] ?? null;
    sequence += steps[at] ?? 0;
    yield [namespaces[at] ?? null, name, uid === NEXT_UUID ? nextUuid() : uid, versions[at] ?? null, sequence];
  }
}

export function* objectsIn(kind: string, stored: Columns | readonly Row[]): Generator<KnownObject> {
  for (const [namespace, name, uid, version, sequence] of 'names' in stored ? rowsIn(stored) : stored)
    yield {
      kind,
      namespace: namespace ?? undefined,
      name,
      uid: uid ?? undefined,
      resourceVersion: version ?? undefined,
      sequence,
    };
}
