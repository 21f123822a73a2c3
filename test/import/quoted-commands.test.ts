import { expect, test } from 'vitest';
import { isObjectChange, recordsOf } from '../../services/log/index.js';
import { logOfLines } from '../support/history.js';

test.each([
  [
    'Readiness probe failed: command "redis-cli -a hunter2 ping" timed out',
    'Readiness probe failed: command "[redacted]" timed out',
  ],
  [
    String.raw`Liveness probe failed: command timed out: "sh -c \"login hunter2\"" timed out after 1s`,
    'Liveness probe failed: command timed out: "[redacted]" timed out after 1s',
  ],
  [
    `Exec lifecycle hook ([login hunter2]) for Container "db" failed - error: command 'login hunter2' exited with 1`,
    `Exec lifecycle hook ([redacted]) for Container "db" failed - error: command '[redacted]' exited with 1`,
  ],
  [
    'unable to start container process: exec: "login hunter2": not found',
    'unable to start container process: exec: "[redacted]": not found',
  ],
  ['Back-off pulling image "shop/web:2"', 'Back-off pulling image "shop/web:2"'],
])('a command that a message quotes is not stored: %s', async (message, expected) => {
  const metadata = { name: 'db', namespace: 'shop', uid: 'a' };
  const objects = [
    { apiVersion: 'v1', kind: 'Event', metadata, involvedObject: { kind: 'Pod', ...metadata }, message },
    {
      apiVersion: 'v1',
      kind: 'Pod',
      metadata,
      spec: {},
      status: { containerStatuses: [{ name: 'db', lastState: { terminated: { message } } }] },
    },
  ];
  const log = await logOfLines(objects.map((object) => ({ time: '2026-01-01T00:00:00Z', type: 'ADDED', object })));
  const [event, pod]: any[] = [...recordsOf(log)].filter(isObjectChange).map(({ object }) => object);
  expect([event.message, pod.status.containerStatuses[0].lastState.terminated.message]).toEqual([expected, expected]);
});
