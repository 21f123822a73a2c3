import { once } from 'node:events';
import http, { type IncomingMessage } from 'node:http';
import https, { type RequestOptions } from 'node:https';
import { pipeline, type Readable } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { type Fields, formatBytes, formatDuration, isFields, MIB } from '../../../kube/index.js';
import { SilenceError, UnreadableError } from './api-error.js';
import { agentThrough } from './proxy.js';

export interface Answer {
  readonly response: IncomingMessage;
  /** Read on demand, so a slow reader slows the server. Leaving the loop closes the connection. */
  readonly chunks: AsyncIterable<Buffer>;
}

export interface Patience {
  readonly answerMs: number;
  readonly idleMs: number;
}

/** Metrics come in one piece, some 60 MB for 150,000 pods. */
const MOST_BODY_BYTES = 400 * MIB;
/** etcd holds objects of up to 1.5 MiB by default. */
const MOST_LINE_BYTES = 16 * MIB;
const NEWLINE = 10;

export interface Sending extends RequestOptions {
  readonly proxy?: string;
  readonly body: string;
}

export async function send(url: URL, { proxy, body, ...options }: Sending, patience: Patience): Promise<Answer> {
  // A request that still waits for its proxy has no socket, and would report nothing when destroyed.
  const ending = new AbortController();
  const { signal } = ending;
  const abort = (): void => ending.abort(options.signal?.reason);
  const agent = proxy === undefined ? false : await agentThrough(proxy, url, signal);
  options.signal?.throwIfAborted();
  const request = (url.protocol === 'https:' ? https : http).request(url, { ...options, agent, signal });
  options.signal?.addEventListener('abort', abort);
  request.once('close', () => options.signal?.removeEventListener('abort', abort));
  // Otherwise the proxy's refusal would pass for the API server's.
  request.once('proxyConnect', ({ statusCode }: { statusCode: number }) => {
    if (statusCode !== 200) ending.abort(new Error(`the proxy answered ${statusCode}`));
  });
  // Once there is a response, its stream reports the error.
  request.on('error', () => {}).end(body);
  const timer = giveUpAfter(patience.answerMs, { destroy: (error): void => ending.abort(error) });
  const [response] = (await once(request, 'response', { signal })
    .catch((error: unknown) => Promise.reject(signal.reason ?? error))
    .finally(() => clearTimeout(timer))) as [IncomingMessage];
  const isPacked = response.headers['content-encoding'] === 'gzip';
  const stream = isPacked ? pipeline(response, createGunzip(), () => {}) : response;
  return { response, chunks: chunksOf(stream, patience.idleMs) };
}

function giveUpAfter(delayMs: number, stream: { destroy(error: Error): void }): NodeJS.Timeout {
  const giveUp = (): void =>
    stream.destroy(new SilenceError(`the API server was silent for ${formatDuration(delayMs)}`));
  return setTimeout(giveUp, delayMs);
}

/** The timer runs only while the reader waits: its own slowness is not the server's silence. */
async function* chunksOf(stream: Readable, idleMs: number): AsyncGenerator<Buffer> {
  let timer = giveUpAfter(idleMs, stream);
  try {
    for await (const chunk of stream) {
      clearTimeout(timer);
      yield chunk;
      timer = giveUpAfter(idleMs, stream);
    }
  } finally {
    clearTimeout(timer);
  }
}

export function parseFields(text: string): Fields | undefined {
  try {
    const value: unknown = JSON.parse(text);
    return isFields(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

export async function wholeText(chunks: AsyncIterable<Buffer>): Promise<string> {
  const parts: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of chunks) {
    bytes += chunk.length;
    if (bytes > MOST_BODY_BYTES) throw new UnreadableError(`an answer ran past ${formatBytes(MOST_BODY_BYTES)}`);
    parts.push(chunk);
  }
  return Buffer.concat(parts).toString();
}

/** The whole lines that each chunk completes. */
export async function* lineBatches(chunks: AsyncIterable<Buffer>): AsyncGenerator<string[]> {
  let unfinished: Buffer[] = [];
  let unfinishedBytes = 0;
  for await (const chunk of chunks) {
    const end = chunk.lastIndexOf(NEWLINE) + 1;
    if (end > 0) {
      const lines = Buffer.concat([...unfinished, chunk.subarray(0, end)])
        .toString()
        .split('\n');
      unfinished = [];
      unfinishedBytes = 0;
      yield lines.filter((line) => line.trim() !== '');
    }
    unfinished.push(chunk.subarray(end));
    unfinishedBytes += chunk.length - end;
    if (unfinishedBytes > MOST_LINE_BYTES) {
      throw new UnreadableError(`a watch event ran past ${formatBytes(MOST_LINE_BYTES)}`);
    }
  }
  const rest = Buffer.concat(unfinished).toString();
  if (parseFields(rest)) yield [rest];
  else if (rest.trim() !== '') throw new Error('the watch ended in the middle of an event');
}
