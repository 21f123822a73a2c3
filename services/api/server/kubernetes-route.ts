import type { IncomingMessage, ServerResponse } from 'node:http';
import { pipeline } from 'node:stream/promises';
import { formatBytes } from '../../kube/index.js';
import { type KubernetesApi, type KubernetesResponse, StatusError } from '../kubernetes/protocol.js';
import { LIMITS } from '../limits.js';

/** A header holds only printable ASCII, and a gap's reason may quote a cluster. */
function warningHeader(text: string): string {
  return `299 - ${JSON.stringify(text.replace(/[^ -~]/g, '?').slice(0, 1000))}`;
}

export async function sendKubernetes(
  response: ServerResponse,
  { status, warnings, body }: KubernetesResponse,
): Promise<void> {
  response.setHeader('warning', warnings.map(warningHeader)).writeHead(status, { 'content-type': 'application/json' });
  // A watch may have nothing to say for long.
  response.flushHeaders();
  // A body that fails ends the connection, so it cannot pass for a whole one.
  await pipeline(body, response).catch(() => undefined);
}

/** Undefined when it is too long. */
async function bodyOf(request: IncomingMessage): Promise<Buffer | undefined> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of request.iterator({ destroyOnReturn: false })) {
    bytes += chunk.length;
    if (bytes > LIMITS.bodyBytes) return undefined;
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/** `/kube`. */
export async function serveKubernetes(
  api: KubernetesApi,
  request: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  const left = new AbortController();
  response.on('close', () => left.abort());
  const { method = 'GET', url = '', headers } = request;
  const body = method === 'POST' ? await bodyOf(request).catch(() => undefined) : new Uint8Array();
  const answer = body
    ? await api({ method, url, accept: headers.accept, body: new Uint8Array(body) }, left.signal)
    : new StatusError(
        'RequestEntityTooLarge',
        `A body may have at most ${formatBytes(LIMITS.bodyBytes)}.`,
      ).toResponse();
  await sendKubernetes(response, answer);
}
