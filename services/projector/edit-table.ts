import type { Deed } from '../analysis/index.js';
import { type ChangeType, describeEdit, type Edit, keyOf, type Position, type Ref } from '../kube/index.js';
import type { RequestNote } from '../log/index.js';
import { IS_WITHIN, parametersOf } from './entries.js';
import { wideKey } from './keys.js';
import type { EntryFilter } from './recorded-history.js';
import { SQL_LIMIT, type Tables } from './tables.js';
import type { Window } from './versions.js';

/** How far the API server's clock and ours, with the delay of a watch, may set a request and its edit apart. */
const LONGEST_LAG_MS = 10_000;
const TYPES_BY_VERB: Readonly<Record<RequestNote['verb'], readonly ChangeType[]>> = {
  create: ['ADDED'],
  // An apply creates what is not there.
  update: ['MODIFIED', 'ADDED'],
  delete: ['DELETED'],
};

type Stored = Omit<Deed, keyof Position> & { readonly version?: string };
type Row = Stored & Position;

export function storeEdit(tables: Tables, { sequence, timeMs, ...deed }: Deed, version: string | undefined): void {
  const { kind, name, namespace = kind === 'Namespace' ? name : '' } = deed.subject;
  const json = JSON.stringify({ ...deed, version });
  const key = wideKey(keyOf(deed.subject));
  tables.run('INSERT INTO edits VALUES (?, ?, ?, ?, ?, ?, ?)', sequence, timeMs, key, kind, namespace, name, json);
}

export function storeRequest(tables: Tables, { sequence, timeMs: _timeMs, ...request }: RequestNote & Position): void {
  const key = wideKey(keyOf(request.subject));
  tables.run('INSERT INTO requests VALUES (?, ?, ?, ?)', sequence, key, request.atMs, JSON.stringify(request));
}

function rowsWhere(tables: Tables, condition: string, parameters: object): Row[] {
  return tables
    .rows<[number, number, string]>(`SELECT sequence, time_ms, json FROM edits WHERE ${condition}`, parameters)
    .map(([sequence, timeMs, json]) => ({ sequence, timeMs, ...JSON.parse(json) }));
}

function lagMs({ fromMs, atMs }: RequestNote, { timeMs }: Position): number {
  return Math.max((fromMs ?? atMs) - timeMs, timeMs - atMs, 0);
}

/** The edit that a request made: the one of its resource version or, where the audit level gives none, the nearest. */
function editMadeBy(request: RequestNote, edits: readonly Row[]): Row | undefined {
  const alike = edits.filter(({ type }) => TYPES_BY_VERB[request.verb]?.includes(type));
  if (request.resourceVersion !== undefined && request.verb !== 'delete')
    return alike.find(({ version }) => version === request.resourceVersion);
  // A client's program names its manager, unless the client says otherwise, so a mismatch counts only against a match.
  const near = alike.filter((edit) => !edit.listed && lagMs(request, edit) <= LONGEST_LAG_MS);
  const named = near.filter(({ actor }) => request.agent && actor?.startsWith(request.agent));
  return (named.length > 0 ? named : near).sort((a, b) => lagMs(request, a) - lagMs(request, b))[0];
}

/** Joined when it is read, so that it does not matter which of the two came first. Nobody, if two users fit. */
function userOf(tables: Tables, edit: Row, upTo: number): string | undefined {
  const around = (lags: number): object => ({
    key: wideKey(keyOf(edit.subject)),
    fromMs: edit.timeMs - lags * LONGEST_LAG_MS,
    toMs: edit.timeMs + lags * LONGEST_LAG_MS,
    upTo,
  });
  const isAround = 'subject_key = @key AND time_ms BETWEEN @fromMs AND @toMs AND sequence <= @upTo';
  // A resource version joins across any difference of clocks that Kubernetes itself would bear.
  const requests: RequestNote[] = tables
    .column<string>(`SELECT json FROM requests WHERE ${isAround}`, around(30))
    .map((json) => JSON.parse(json));
  if (requests.length === 0) return undefined;
  const rivals = rowsWhere(tables, isAround, around(2));
  const made = requests.filter((request) => editMadeBy(request, rivals)?.sequence === edit.sequence);
  // An apply that changes nothing answers with the version that it found, later than the request that made it.
  const [first] = made
    .filter(({ resourceVersion }) => resourceVersion === edit.version && edit.version)
    .sort((a, b) => a.atMs - b.atMs);
  if (first) return first.user;
  const named = made.filter(({ agent }) => agent && edit.actor?.startsWith(agent));
  const users = new Set((named.length > 0 ? named : made).map(({ user }) => user));
  return users.size === 1 ? [...users][0] : undefined;
}

/** One object's edits, or those that pass a filter. The edits of a namespace itself count as being in it. */
export type EditChoice = { readonly subject: Ref } | EntryFilter;

function conditionOf(choice: EditChoice, { after, upTo }: Window): [condition: string, parameters: object] {
  const inWindow = 'sequence > @after AND sequence <= @upTo';
  if ('subject' in choice)
    return [`subject_key = @key AND ${inWindow}`, { key: wideKey(keyOf(choice.subject)), after, upTo }];
  const { kinds, namespace, name, node, within } = choice;
  const conditions = [
    inWindow,
    kinds && 'kind IN (SELECT value FROM json_each(@kinds))',
    namespace !== undefined && 'namespace = @namespace',
    name !== undefined && 'name = @name',
    node !== undefined && "kind = 'Node' AND name = @node",
    within && IS_WITHIN,
  ];
  return [conditions.filter(Boolean).join(' AND '), { ...parametersOf(choice), node, after, upTo }];
}

/** `position` bounds the requests that are joined: they may come after the window's end. */
export function editsAt(tables: Tables, choice: EditChoice, window: Window, position: Position): Edit[] {
  const [condition, parameters] = conditionOf(choice, window);
  const limit = window.limit === Infinity ? -1 : window.limit;
  const ordered = `${condition} ORDER BY sequence ${window.newestFirst ? 'DESC' : ''} ${SQL_LIMIT}`;
  const hasRequests = tables.row('SELECT 1 FROM requests LIMIT 1') !== undefined;
  return rowsWhere(tables, ordered, { ...parameters, limit }).map((row) => {
    const { version: _version, ...deed } = row;
    const user = deed.user ?? (hasRequests ? userOf(tables, row, position.sequence) : undefined);
    return { ...deed, user, summary: describeEdit(deed) };
  });
}

export function countEdits(tables: Tables, choice: EditChoice, window: Window): number {
  const [condition, parameters] = conditionOf(choice, window);
  return tables.row<[number]>(`SELECT count(*) FROM edits WHERE ${condition}`, parameters)?.[0] ?? 0;
}
