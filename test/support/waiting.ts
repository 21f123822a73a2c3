import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';

/** Asks until the answer is truthy, and returns it. The limit only ends a test that hangs. */
export async function until<T>(what: string, ask: () => T | Promise<T>, limitMs = 120_000) {
  const deadline = performance.now() + limitMs;
  for (let pauseMs = 10; performance.now() < deadline; pauseMs = Math.min(pauseMs * 1.5, 200)) {
    const answer = await ask();
    if (answer) return answer as Exclude<Awaited<T>, false | null | undefined>;
    await sleep(pauseMs);
  }
  throw new Error(`Gave up waiting for ${what}`);
}

/** Different loopback ports that were free a moment ago, for programs that cannot pick their own. */
export async function freePorts(count: number): Promise<number[]> {
  const servers = Array.from({ length: count }, () => createServer().listen(0, '127.0.0.1'));
  await Promise.all(servers.map((server) => once(server, 'listening')));
  const ports = servers.map((server) => (server.address() as AddressInfo).port);
  await Promise.all(servers.map((server) => once(server.close(), 'close')));
  return ports;
}
