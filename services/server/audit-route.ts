import type { IncomingMessage, ServerResponse } from 'node:http';
import { type Door, isAuthorized } from '../api/index.js';
import { BatchTooLargeError, MOST_BATCH_BYTES, type Write, writesInBatch } from '../ingester/index.js';
import { InputError } from '../kube/index.js';

const MOST_BATCHES_AT_ONCE = 16;

export interface AuditRouteOptions {
  readonly token: string;
  readonly clusters: readonly string[];
  /** False while the cluster's thread is not running. */
  deliver(cluster: string, writes: readonly Write[]): boolean;
}

type Reply = readonly [status: number, text: string];

/** `POST /audit/CLUSTER`, for an API server's audit webhook. It has a token of its own. */
export function auditRoute({ token, clusters, deliver }: AuditRouteOptions): Door {
  let reading = 0;

  async function take(cluster: string, request: IncomingMessage): Promise<Reply> {
    reading++;
    try {
      const writes = await writesInBatch(request.iterator({ destroyOnReturn: false }));
      return deliver(cluster, writes) ? [200, 'ok'] : [503, 'The cluster is not being watched at the moment.'];
    } catch (error) {
      if (request.errored) return [400, 'The batch was cut off.'];
      if (!(error instanceof InputError)) throw error;
      return [error instanceof BatchTooLargeError ? 413 : 400, `The batch was refused: ${error.message}.`];
    } finally {
      reading--;
    }
  }

  function replyTo(request: IncomingMessage): Reply | Promise<Reply> {
    if (!isAuthorized({ token }, request.headers)) return [401, 'This needs the token of --audit-token-file.'];
    if (request.method !== 'POST') return [405, 'Audit events are sent with POST.'];
    const [path] = (request.url ?? '').split('?');
    const cluster = clusters.find((name) => [name, encodeURIComponent(name)].some((each) => path === `/audit/${each}`));
    if (cluster === undefined) return [404, 'This twin watches no cluster of that name.'];
    if (Number(request.headers['content-length']) > MOST_BATCH_BYTES) return [413, 'The batch is too large.'];
    return reading < MOST_BATCHES_AT_ONCE ? take(cluster, request) : [429, 'Too many batches at once.'];
  }

  return async (request: IncomingMessage, response: ServerResponse): Promise<void> => {
    const [status, text] = await replyTo(request);
    if (status === 401) response.setHeader('www-authenticate', 'Bearer');
    if (status === 429 || status === 503) response.setHeader('retry-after', '1');
    // The rest of a refused body is not read.
    if (status !== 200) response.setHeader('connection', 'close');
    response.writeHead(status, { 'content-type': 'text/plain; charset=utf-8' }).end(`${text}\n`);
  };
}
