import { blindSpots } from '../../analysis/index.js';
import { InputError, MIB, REDACTED } from '../../kube/index.js';
import { type Clusters, Context, type QuerySettings } from '../context.js';
import type { Feed } from '../feed.js';
import { type Answer, refusal } from '../question.js';
import { type Address, addressOf, isSet } from './address.js';
import { discoveryAt } from './discovery.js';
import { formFor } from './forms.js';
import { list, objectsAfter, type Reading } from './list.js';
import { HIDDEN_BYTES } from './manifests.js';
import { type KubernetesQuestion, StatusError, watchEvent } from './protocol.js';
import { decide, READ_ONLY, reviewAt } from './reviews.js';
import { doubtsAbout, sceneAt, whereAndWhen } from './scene.js';
import { Selection } from './selection.js';
import { watch } from './watch.js';

/** A pull ends at either of these, so that a long list shares its thread and a stalled client holds little. */
const PULL_MS = 100;
const PULL_BYTES = 2 * MIB;

const HIDDEN_WARNING = `Values shown as ${REDACTED} were hidden when they were recorded. Do not apply this manifest.`;

interface Reply {
  readonly status?: number;
  readonly warnings?: readonly string[];
  readonly holdsManifests?: boolean;
  readonly body: Iterable<string>;
}

interface Target {
  readonly group: string;
  readonly version: string;
  readonly resource: string;
  readonly namespace?: string;
  readonly name?: string;
  readonly subresource?: string;
}

/** Undefined for a path that names no resource. */
function targetOf([root, ...rest]: readonly string[]): Target | undefined {
  if (root !== 'api' && root !== 'apis') return undefined;
  const [group = '', version = '', ...words] = root === 'api' ? ['', ...rest] : rest;
  const isInNamespace = words[0] === 'namespaces' && words.length > 2 && !/^(status|finalize)$/.test(words[2] ?? '');
  const [resource, name, subresource] = words.slice(isInNamespace ? 2 : 0);
  return resource
    ? { group, version, resource, namespace: isInNamespace ? words[1] : undefined, name, subresource }
    : undefined;
}

function* get({ scene, selection, form }: Reading): Generator<string> {
  const { resource, namespace, name } = selection;
  const [found] = resource.namespaced && namespace === undefined ? [] : objectsAfter(scene.view, selection, '');
  if (found?.served) return yield form.single(found.served.json);
  const { plural, group } = resource;
  const message = `${plural}${group && `.${group}`} "${name}" not found ${whereAndWhen(scene)}`;
  throw new StatusError('NotFound', [message, ...doubtsAbout(scene, resource.id, namespace)].join('. '), {
    name,
    group,
    kind: plural,
  });
}

function replyTo({ method, accept, body, playedMs }: KubernetesQuestion, address: Address, context: Context): Reply {
  const { path, query } = address;
  const scene = sceneAt(context, address, playedMs);
  const review = method === 'POST' && reviewAt(scene, path, body);
  if (review) return { status: 201, body: [JSON.stringify(review)] };
  const isReading = method === 'GET' || method === 'HEAD';
  const target = targetOf(path);
  if (!target && !isReading) throw new StatusError('MethodNotAllowed', READ_ONLY);
  if (!target) return { body: [JSON.stringify(discoveryAt(scene, path))] };

  const verb = isSet(query, 'watch') ? 'watch' : target.name ? 'get' : 'list';
  const resource = decide(scene, { ...target, verb: isReading ? verb : method });
  if (resource instanceof StatusError) throw resource;
  if (resource.version !== target.version)
    throw new StatusError('NotFound', `The twin holds ${resource.plural} only as ${resource.apiVersion}.`);
  const form = formFor(resource, accept, query, scene.timeMs);
  const selection = new Selection(resource, target, query, form.shape === 'table');
  // A field selector can name a namespace too, and an empty list would be a false all-clear.
  const objection = resource.namespaced && scene.sight?.objectionTo(resource.id, selection.namespace);
  if (objection) throw new StatusError('Forbidden', objection.message);
  const reading = { scene, selection, form, query, feed: context.feed };
  const blind = verb === 'list' && resource.id === 'Pod' ? blindSpots(scene.view.history, target.namespace) : [];
  return {
    warnings: [...doubtsAbout(scene, resource.id, target.namespace), ...blind],
    holdsManifests: form.shape === 'whole',
    body: { get, list, watch }[verb](reading),
  };
}

function refusalOf(error: unknown, { url, cursor }: KubernetesQuestion): Answer {
  const status = error instanceof InputError ? new StatusError('BadRequest', error.message) : error;
  if (!(status instanceof StatusError)) throw error;
  const json = JSON.stringify(status);
  // A watch learns in its stream that it must list again. A list that has begun can only be cut.
  if ((cursor || status.reason === 'Expired') && isSet(addressOf(url).query, 'watch'))
    return { head: { status: 200, warnings: [] }, responses: [watchEvent('ERROR', json)] };
  return cursor
    ? refusal('BAD_USER_INPUT', status.message)
    : { head: { status: status.code, warnings: [] }, responses: [json] };
}

/** Answers on the calling thread. Between two pulls it keeps only caches. */
export function answerKubernetes(clusters: Clusters, settings: QuerySettings, question: KubernetesQuestion): Answer {
  const endMs = performance.now() + PULL_MS;
  let text = '';
  const feed: Feed = {
    cursor: question.cursor,
    next: 'ended',
    hasRoom: () => text.length < PULL_BYTES && performance.now() < endMs,
  };
  const context = new Context(clusters, settings, feed, question.caller);
  try {
    const reply = replyTo(question, addressOf(question.url), context);
    for (const piece of reply.body) text += piece;
    const hides = reply.holdsManifests && !question.cursor && (text.includes(REDACTED) || text.includes(HIDDEN_BYTES));
    return {
      undecided: [...context.undecided.values()],
      head: { status: reply.status ?? 200, warnings: [...(reply.warnings ?? []), ...(hides ? [HIDDEN_WARNING] : [])] },
      responses: text === '' ? [] : [text],
      feed: { cursor: feed.cursor, next: feed.next },
    };
  } catch (error) {
    return { ...refusalOf(error, question), undecided: [...context.undecided.values()] };
  }
}
