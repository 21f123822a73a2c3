import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer, type IncomingHttpHeaders, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { apiGroupOf, bareKind, type KindInfo, kindOf, RECORDED_KINDS } from '../../../services/kube/index.js';
import { writeKubeconfig } from '../kubeconfig.js';
import { ScriptedCluster, versionOf, type WatchEvent } from './cluster.js';
import { aggregatedDiscovery, separateDiscovery } from './discovery.js';

export { diceOf, ScriptedCluster } from './cluster.js';

export interface Request {
  /** Absent for discovery. */
  readonly kind?: string;
  readonly namespace?: string;
  readonly isWatch: boolean;
  readonly query: URLSearchParams;
  readonly headers: IncomingHttpHeaders;
  readonly atMs: number;
}

/** A refusal, or `silent` for a request that is accepted and never answered. */
export type Fault = { status: number; retryAfterSeconds?: number; inStream?: boolean } | 'silent';

interface OpenWatch {
  readonly kind: string;
  readonly namespace?: string;
  readonly response: ServerResponse;
  isStalled?: boolean;
}

const PATH = /^\/apis?\/(.+?)(?:\/namespaces\/([^/]+))?\/([a-z0-9]+)$/;
const isIn = (namespace: string | undefined, { metadata }: any) => [undefined, metadata.namespace].includes(namespace);
const statusOf = (code: number) => ({ kind: 'Status', status: 'Failure', code, message: `scripted ${code}` });
const lineOf = (event: object) => `${JSON.stringify(event)}\n`;

/** List and watch as the API server speaks them, in this process, with faults on request. Its context is `scripted`. */
export class ScriptedApiServer {
  readonly requests: Request[] = [];
  /** Decides the fate of each request. */
  fault: (request: Request) => Fault | false | undefined = () => undefined;
  /** The only bearer token that is accepted. Undefined lets anyone in. */
  token?: string;
  kinds: KindInfo[] = [...RECORDED_KINDS];
  /** Kinds that are served, and that discovery does not name. */
  undiscovered: string[] = [];
  failingGroups: string[] = [];
  aggregatesDiscovery = true;
  pageSize = 500;
  /** How many changes from before its version a watch sends again. */
  repeats = 0;
  /** Whether a watch from an expired version gets HTTP 410, or 200 and an ERROR event. */
  expiry: 'http' | 'in-stream' = 'in-stream';
  /** The items of metrics.k8s.io by kind. Undefined: it is not served. */
  metrics?: Record<string, object[]>;
  /** What the `Date` of its answers says. */
  clock: () => number = Date.now;
  kubeconfig = '';
  url = '';
  cluster!: ScriptedCluster;

  private readonly folder = mkdtempSync(join(tmpdir(), 'twin-scripted-'));
  private readonly server = createServer((request, response) => this.answer(request, response));
  private readonly watches = new Set<OpenWatch>();
  private readonly continuations: { items: any[]; version: number }[] = [];
  private oldestVersion = 0;
  private port = 0;

  /** It starts with the nodes `node-0` to `node-2`. */
  static async start() {
    const server = new ScriptedApiServer();
    server.serve(new ScriptedCluster());
    for (const index of [0, 1, 2]) server.cluster.node(`node-${index}`);
    await server.comeUp();
    server.url = `http://127.0.0.1:${server.port}`;
    server.writeKubeconfig({});
    return server;
  }

  writeKubeconfig(user: object) {
    this.kubeconfig = writeKubeconfig(join(this.folder, 'kubeconfig'), 'scripted', { server: this.url }, user);
  }

  /** Puts another cluster behind the same address. */
  serve(cluster: ScriptedCluster) {
    this.drop();
    this.cluster = cluster;
    cluster.onChange = (event: WatchEvent) => {
      for (const { namespace, response } of this.flowing(kindOf(event.object))) {
        if (isIn(namespace, event.object)) response.write(lineOf(event));
      }
    };
  }

  async comeUp() {
    await once(this.server.listen(this.port, '127.0.0.1'), 'listening');
    this.port = (this.server.address() as AddressInfo).port;
  }

  async goDown() {
    const closed = once(this.server.close(), 'close');
    this.server.closeAllConnections();
    await closed;
  }

  async close() {
    if (this.server.listening) await this.goDown();
    rmSync(this.folder, { recursive: true, force: true });
  }

  isWatched(kind: string) {
    return this.flowing(kind).length > 0;
  }

  /** Writes raw text into the open watches of a kind. */
  inject(kind: string, text: string) {
    for (const { response } of this.flowing(kind)) response.write(text);
  }

  /** Cuts the open watches of a kind, or all of them. */
  drop(kind?: string) {
    for (const watch of this.watches) {
      if (kind !== undefined && watch.kind !== kind) continue;
      watch.response.destroy();
      this.watches.delete(watch);
    }
  }

  /** The open watches stay open, and say nothing more. New ones work. */
  stall(kind?: string, namespace?: string) {
    for (const watch of this.flowing(kind)) watch.isStalled = [undefined, watch.namespace].includes(namespace);
  }

  /** Forgets the changes so far: watches and continue tokens from before now get a 410. */
  expire() {
    this.oldestVersion = ++this.cluster.version;
  }

  /** One fault that the dice choose, or none. */
  misbehave(dice: () => number) {
    const kind = [undefined, 'Pod', 'Pod', 'Deployment'][Math.floor(dice() * 4)];
    const roll = dice();
    this.repeats = Math.floor(dice() * 6);
    this.expiry = dice() < 0.5 ? 'http' : 'in-stream';
    if (roll < 0.1) this.stall(kind);
    else if (roll < 0.2) this.inject(kind ?? 'Pod', '{"type":"MODIFIED","object":{"kind":"Po');
    else if (roll < 0.4) this.expire();
    if (roll >= 0.1 && roll < 0.7) this.drop(kind);
  }

  private flowing(kind?: string) {
    return [...this.watches].filter((watch) => !watch.isStalled && (kind === undefined || watch.kind === kind));
  }

  private answer({ url, headers }: IncomingMessage, response: ServerResponse) {
    const { pathname, searchParams: query } = new URL(url!, this.url);
    const [, apiVersion, namespace, plural] = PATH.exec(pathname) ?? [];
    const kind = this.kinds.find((info) => info.apiVersion === apiVersion && info.plural === plural)?.kind;
    const request = { kind, namespace, isWatch: query.has('watch'), query, headers, atMs: performance.now() };
    this.requests.push(request);
    response.setHeader('date', new Date(this.clock()).toUTCString());
    const fault = this.refusalOf(request) || this.fault(request);
    if (fault === 'silent') return void (request.isWatch && response.flushHeaders());
    if (fault) return this.refuse(response, fault);
    if (!kind) this.discover(pathname, response);
    else if (request.isWatch) this.watch(kind, request, response);
    else this.list(kind, request, response);
  }

  private discover(path: string, response: ServerResponse) {
    if (path === '/version') return void response.end('{"gitVersion":"v1.34.0"}');
    const kinds = this.kinds.filter(({ kind }) => !this.undiscovered.includes(kind));
    if (this.failingGroups.includes(apiGroupOf(path.replace('/apis/', ''))))
      return this.refuse(response, { status: 503 });
    const isAggregated = this.aggregatesDiscovery && /^\/apis?$/.test(path);
    const document = isAggregated
      ? aggregatedDiscovery(kinds, path, this.failingGroups)
      : separateDiscovery(kinds, path);
    if (document) response.end(JSON.stringify(document));
    else this.refuse(response, { status: 404 });
  }

  private refusalOf({ kind, isWatch, query, headers }: Request): Fault | false {
    if (this.token !== undefined && headers.authorization !== `Bearer ${this.token}`) return { status: 401 };
    if (kind?.endsWith('Metrics') && !this.metrics) return { status: 404 };
    const continued = query.has('continue') && this.continuations[Number(query.get('continue'))];
    if (continued && continued.version < this.oldestVersion) return { status: 410 };
    const isExpired = isWatch && Number(query.get('resourceVersion')) < this.oldestVersion;
    return isExpired && { status: 410, inStream: this.expiry === 'in-stream' };
  }

  private refuse(response: ServerResponse, { status, retryAfterSeconds, inStream }: Exclude<Fault, 'silent'>) {
    if (inStream) return void response.end(lineOf({ type: 'ERROR', object: statusOf(status) }));
    if (retryAfterSeconds) response.setHeader('retry-after', retryAfterSeconds);
    response.writeHead(status).end(JSON.stringify(statusOf(status)));
  }

  private list(kind: string, { query, namespace }: Request, response: ServerResponse) {
    if (kind.endsWith('Metrics')) return void response.end(JSON.stringify({ items: this.metrics![kind] ?? [] }));
    const name = query.get('fieldSelector')?.replace('metadata.name=', '');
    const { items, version } = query.has('continue')
      ? this.continuations[Number(query.get('continue'))]!
      : {
          items: this.cluster
            .objects(kind)
            .filter((object) => isIn(namespace, object) && [undefined, object.metadata.name].includes(name)),
          version: this.cluster.version,
        };
    const size = Math.min(Number(query.get('limit') ?? Infinity), this.pageSize);
    const token = items.length > size ? this.continuations.push({ items: items.slice(size), version }) - 1 : undefined;
    const page = items.slice(0, size).map((item) => ({ ...item, kind: undefined, apiVersion: undefined }));
    const metadata = { resourceVersion: String(version), continue: token?.toString() };
    response.end(JSON.stringify({ kind: `${kind}List`, metadata, items: page }));
  }

  private watch(kind: string, { query, namespace }: Request, response: ServerResponse) {
    const watch: OpenWatch = { kind, namespace, response };
    const events = this.cluster.history.filter(({ object }) => kindOf(object) === kind && isIn(namespace, object));
    const seen = events.filter(({ object }) => versionOf(object) <= Number(query.get('resourceVersion'))).length;
    response.flushHeaders();
    for (const event of events.slice(Math.max(seen - this.repeats, 0))) response.write(lineOf(event));
    const end = () => {
      if (watch.isStalled) return;
      this.watches.delete(watch);
      const object = { kind: bareKind(kind), metadata: { resourceVersion: String(this.cluster.version) } };
      // The real server has no cache for Events, and so no bookmarks.
      response.end(kind === 'Event' ? '' : lineOf({ type: 'BOOKMARK', object }));
    };
    const timer = setTimeout(end, Number(query.get('timeoutSeconds') ?? 1800) * 1000);
    this.watches.add(watch);
    response.on('close', () => {
      clearTimeout(timer);
      this.watches.delete(watch);
    });
  }
}
