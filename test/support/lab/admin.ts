import { once } from 'node:events';
import type { IncomingMessage } from 'node:http';
import https from 'node:https';
import { text } from 'node:stream/consumers';

export interface Endpoint {
  readonly server: string;
  readonly token: string;
  readonly ca: Buffer;
}

/** The tests' own line to the API server. It shares no code with the twin's client, whose results it checks. */
export class Admin {
  private readonly agent: https.Agent;

  constructor(
    private readonly endpoint: Endpoint,
    private readonly userAgent = 'lab',
  ) {
    this.agent = new https.Agent({ keepAlive: true, ca: endpoint.ca });
  }

  get = (path: string) => this.json('GET', path);
  post = (path: string, body: unknown) => this.json('POST', path, body);
  put = (path: string, body: unknown) => this.json('PUT', path, body);
  /** A strategic merge patch. */
  patch = (path: string, body: unknown) => this.json('PATCH', path, body);
  delete = (path: string, options?: unknown) => this.json('DELETE', path, options);
  close = () => this.agent.destroy();

  async open(method: string, path: string, payload = '', contentType = 'application/json'): Promise<IncomingMessage> {
    const request = https.request(this.endpoint.server + path, { method, agent: this.agent });
    request.setHeader('authorization', `Bearer ${this.endpoint.token}`);
    request.setHeader('user-agent', this.userAgent);
    request.setHeader('content-type', contentType);
    request.setHeader('content-length', Buffer.byteLength(payload));
    request.on('error', () => {}).end(payload);
    return (await once(request, 'response'))[0];
  }

  /** A refusal is thrown with its `status`. */
  private async json(method: string, path: string, body?: unknown): Promise<any> {
    const contentType = method === 'PATCH' ? 'application/strategic-merge-patch+json' : undefined;
    const response = await this.open(method, path, JSON.stringify(body), contentType);
    const answer = await text(response);
    const status = response.statusCode!;
    if (status >= 300) throw Object.assign(new Error(`${method} ${path} gave ${status}: ${answer}`), { status });
    return JSON.parse(answer);
  }
}
