import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { PersistentClient } from '../../services/executor/index.js';
import { findClusters } from '../../services/ingester/index.js';
import { writeKubeconfig } from '../support/kubeconfig.js';
import { scratchFolder } from '../support/twin.js';

type Reply = (response: ServerResponse) => unknown;

const status =
  (code: number, body: object = {}): Reply =>
  (response) =>
    response.writeHead(code).end(JSON.stringify(body));
const reset: Reply = (response) => response.socket!.resetAndDestroy();

/** The server gives the replies in turn, and the last for ever. */
async function clientOf(...replies: Reply[]) {
  let requests = 0;
  const server = createServer((_, response) => replies[Math.min(requests++, replies.length - 1)]!(response));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const cluster = { server: `http://127.0.0.1:${(server.address() as AddressInfo).port}` };
  const [access] = await findClusters({
    kubeconfig: writeKubeconfig(join(scratchFolder(), 'config'), 'test', cluster),
  });
  return { client: new PersistentClient(access!), requests: () => requests };
}

test('a write rides out a rate limit, server errors and a reset', async () => {
  const { client } = await clientOf(status(200), status(429), status(503), reset, status(200, { done: true }));
  await client.get('/version');
  expect(await client.patch('/api/v1/nodes/a', {})).toEqual({ done: true });
});

test.each([
  [403, {}],
  [409, {}],
  [429, { details: { causes: [{ reason: 'DisruptionBudget' }] } }],
])('a refusal with %i %j is an answer', async (code, body) => {
  const { client, requests } = await clientOf(status(code, body));
  await expect(client.post('/eviction', {})).rejects.toMatchObject({ status: code });
  expect(requests()).toBe(1);
});

test('a server that has never answered is given up', async () => {
  const { client } = await clientOf(reset);
  await expect(client.get('/version')).rejects.toThrow('cannot reach');
});
