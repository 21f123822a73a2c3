import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';

export interface Received {
  path: string;
  headers: IncomingHttpHeaders;
  body: string;
  json: any;
  status?: number;
  atMs: number;
}

/** A status, perhaps with headers. `hang` never answers. */
export type Reply = number | [number, Record<string, string>] | 'hang';

/** An HTTP endpoint on loopback that keeps what it is sent. */
export async function startReceiver(reply: (attempt: number) => Reply = () => 200, port = 0) {
  const requests: Received[] = [];
  const server = createServer(async (request, response) => {
    const body = await text(request).catch(() => undefined);
    if (body === undefined) return;
    const answer = reply(requests.length + 1);
    const [status, headers] = typeof answer === 'number' ? [answer] : answer === 'hang' ? [] : answer;
    requests.push({
      path: request.url!,
      headers: request.headers,
      body,
      json: JSON.parse(body),
      status,
      atMs: performance.now(),
    });
    if (status) response.writeHead(status, headers).end();
  });
  await once(server.listen(port, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    requests,
    /** The alerts in the webhook messages that it accepted. */
    alerts: (): any[] => requests.filter(({ status }) => status === 200).flatMap(({ json }) => json.data.alerts),
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}
