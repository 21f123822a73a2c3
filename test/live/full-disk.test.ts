import { cpSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import {
  answersAt,
  expectEveryChangeOnce,
  expectSameAsRebuild,
  keepChurning,
  presentAnswers,
  readiness,
  untilItShows,
  untilReady,
} from '../support/agreement.js';
import { ScriptedApiServer } from '../support/scripted-api-server/index.js';
import { scratchFolder, startTwin } from '../support/twin.js';
import { until } from '../support/waiting.js';

const DISK_BYTES = 32 * 1024 ** 2;

/** Gives the process a small disk of its own at this path. It needs Linux with user namespaces, and no privilege. */
const onSmallDisk = (path: string) => [
  ...['unshare', '--user', '--map-root-user', '--mount', 'sh', '-c'],
  `mount -t tmpfs -o size=${DISK_BYTES} tmpfs "$0" && exec "$@"`,
  path,
];

test('on a full disk ingestion pauses and says why, queries go on, and it recovers with a gap', async () => {
  const api = await ScriptedApiServer.start();
  onTestFinished(() => api.close());
  const disk = scratchFolder();
  const twin = await startTwin(['serve', '--kubeconfig', api.kubeconfig, '--data', join(disk, 'data')], {
    launcher: onSmallDisk(disk),
  });
  const diskFromOutside = `/proc/${twin.child.pid}/root${disk}`;
  await untilReady(twin.url);
  const listedVersion = api.cluster.version;
  api.cluster.churn(30);
  await untilItShows(twin, () => api.cluster.objects('Pod'));
  const before = await presentAnswers(twin);

  const filler = join(diskFromOutside, 'filler');
  expect(() => writeFileSync(filler, Buffer.alloc(DISK_BYTES))).toThrow(/ENOSPC/);
  const stopChurning = keepChurning(api.cluster);
  await until('the pause', async () => (await readiness(twin.url)).includes('The disk is full'));
  expect(twin.output.stderr).toMatch(/Paused.*The disk is full/);
  await until(
    'BLIND',
    async () =>
      (await twin.query('{ cluster { findings(kinds: [BLIND]) { totalCount } } }')).cluster.findings.totalCount,
  );
  for (const [sequence, answer] of before) expect(await answersAt(twin, sequence)).toBe(answer);

  rmSync(filler);
  stopChurning();
  await untilReady(twin.url);
  await untilItShows(twin, () => api.cluster.objects('Pod'));
  const { gaps } = (await twin.query('{ cluster { coverage { gaps { to kinds reason } } } }')).cluster.coverage;
  expect(gaps).toContainEqual({
    to: expect.any(String),
    kinds: expect.arrayContaining(['Pod']),
    reason: expect.stringContaining('The disk is full'),
  });
  const after = await presentAnswers(twin);

  // The disk ends with the process.
  const copy = scratchFolder();
  twin.child.kill('SIGSTOP');
  cpSync(join(diskFromOutside, 'data'), copy, { recursive: true });
  twin.child.kill('SIGCONT');
  expect(await twin.stop()).toMatchObject({ status: 0 });
  await expectEveryChangeOnce(copy, api.cluster, listedVersion);
  await expectSameAsRebuild(copy, new Map([...before, ...after]));
});
