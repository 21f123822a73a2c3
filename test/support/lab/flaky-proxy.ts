import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import type { Admin } from './admin.js';

const FAULTS = [429, 'lost answer', 503, 'reset', 500, 'cut answer'] as const;

/**
 * Passes requests to the API server as its administrator, and fails every `oneIn`th, in each way in turn.
 * The first eviction of each pod takes effect and loses its answer, which is the hardest case.
 */
export async function startFlakyProxy(kube: Admin, oneIn: number) {
  const dealt: (typeof FAULTS)[number][] = [];
  const evictions = new Set<string>();
  let requests = 0;
  const server = createServer(async (request, response) => {
    const { method = 'GET', url = '', headers } = request;
    const isFirstEviction = url.endsWith('/eviction') && !evictions.has(url) && evictions.add(url);
    const due = ++requests % oneIn === 0 ? FAULTS[(requests / oneIn) % FAULTS.length] : undefined;
    const fault = isFirstEviction ? 'lost answer' : due;
    if (fault) dealt.push(fault);
    if (typeof fault === 'number')
      return void response.writeHead(fault, fault === 429 ? { 'retry-after': 1 } : {}).end();
    if (fault === 'reset') return void request.socket.resetAndDestroy();
    try {
      const answer = await kube.open(method, url, await text(request), headers['content-type']);
      const body = await text(answer);
      if (fault === 'lost answer') return void response.destroy();
      response.writeHead(answer.statusCode!, { 'content-type': 'application/json' });
      if (fault) response.write(body.slice(0, 20), () => response.destroy());
      else response.end(body);
    } catch {
      response.destroy();
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    dealt,
    close: () => server.close().closeAllConnections(),
  };
}
