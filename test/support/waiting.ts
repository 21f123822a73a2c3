import { once } from 'node:events';
import { createServer } from 'node:net';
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

/** Below the ports that the system hands out, in a stretch that depends on the process: test files run side by side. */
let nextPort = 10_000 + (process.pid % 200) * 100;

/** Different loopback ports that were free a moment ago, for programs that cannot pick their own. */
export async function freePorts(count: number): Promise<number[]> {
  const ports: number[] = [];
  while (ports.length < count) {
    const port = nextPort++;
    const server = createServer().listen(port, '127.0.0.1');
    if (await once(server, 'listening').catch(() => false)) ports.push(port);
    await once(server.close(), 'close');
  }
  return ports;
}
