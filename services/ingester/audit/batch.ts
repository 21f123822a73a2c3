import {
  type Fields,
  fieldsOf,
  InputError,
  isKubernetesItself,
  itemsOf,
  MIB,
  textOf,
  timeMsOf,
} from '../../kube/index.js';
import type { RequestNote } from '../../log/index.js';
import { JsonValue } from '../import/text/json.js';
import { type Call, callOf } from './call.js';

export const MOST_BATCH_BYTES: number = 64 * MIB;
export const MOST_BATCH_WRITES = 10_000;
/** Kubernetes holds names to 253 characters. */
const LONGEST_NAME = 253;

/** A write by a person or a pipeline. It holds nothing of either body but a name and a version. */
export interface Write extends Pick<RequestNote, 'verb' | 'user' | 'fromMs' | 'atMs' | 'resourceVersion' | 'agent'> {
  readonly call: Call & { readonly name: string };
}

export class BatchTooLargeError extends InputError {}

const VERBS: ReadonlyMap<string, RequestNote['verb']> = new Map([
  ['create', 'create'],
  ['update', 'update'],
  ['patch', 'update'],
  ['delete', 'delete'],
  ['deletecollection', 'delete'],
]);
const EDITING_SUBRESOURCES: ReadonlySet<unknown> = new Set([undefined, 'scale', 'resize', 'ephemeralcontainers']);

function verbOf({ verb, subresource }: Call): RequestNote['verb'] | undefined {
  if (subresource === 'eviction') return verb === 'create' ? 'delete' : undefined;
  return EDITING_SUBRESOURCES.has(subresource) ? VERBS.get(verb) : undefined;
}

function agentOf({ requestURI, userAgent }: Fields): string | undefined {
  const manager = new URLSearchParams(textOf(requestURI)?.split('?')[1]).get('fieldManager');
  return (manager || textOf(userAgent)?.split('/', 1)[0])?.slice(0, LONGEST_NAME);
}

function writesOf(event: Fields): Write[] {
  const call = callOf(event);
  const verb = call && verbOf(call);
  const atMs = timeMsOf(event.stageTimestamp);
  const isOwn = !event.impersonatedUser && isKubernetesItself(call?.user ?? '');
  if (!call?.user || !verb || atMs === undefined || isOwn) return [];
  const response = fieldsOf(event.responseObject);
  const version = textOf(fieldsOf(response.metadata).resourceVersion);
  const write = {
    verb,
    user: call.user,
    fromMs: timeMsOf(event.requestReceivedTimestamp),
    atMs,
    resourceVersion: /^\d{1,20}$/.test(version ?? '') ? version : undefined,
    agent: agentOf(event),
  };
  const targets =
    call.verb === 'deletecollection'
      ? itemsOf(response.items).map(({ metadata }) => textOf(fieldsOf(metadata).name))
      : [call.name];
  const isName = (text: string = ''): boolean => text.length <= LONGEST_NAME;
  if (![call.group, call.resource, call.namespace].every((text) => isName(text))) return [];
  return targets.flatMap((name) => (name && isName(name) ? { ...write, call: { ...call, name } } : []));
}

/** The writes in what an API server's audit webhook posts. It holds one event at a time, and keeps no body. */
export async function writesInBatch(body: AsyncIterable<Uint8Array>): Promise<Write[]> {
  const writes: Write[] = [];
  let isEventList = false;
  const ignore = (): void => undefined;
  const json = new JsonValue(
    {
      item(event: unknown): void {
        for (const write of writesOf(fieldsOf(event))) writes.push(write);
        if (writes.length > MOST_BATCH_WRITES) throw new BatchTooLargeError(`it has over ${MOST_BATCH_WRITES} writes`);
      },
      listEnd({ kind }: Fields): void {
        isEventList = kind === 'EventList';
      },
      value: ignore,
    },
    1,
  );
  const decoder = new TextDecoder();
  let bytes = 0;
  for await (const chunk of body) {
    bytes += chunk.length;
    if (bytes > MOST_BATCH_BYTES) throw new BatchTooLargeError(`it is over ${MOST_BATCH_BYTES / MIB} MiB`);
    if (!isEventList) json.feed(decoder.decode(chunk, { stream: true }), 0);
  }
  if (!isEventList) throw new InputError('it is not a whole EventList of audit.k8s.io/v1, as JSON');
  return writes;
}
