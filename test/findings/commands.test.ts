import { describe, expect, test } from 'vitest';
import { recordingPath, truthOf } from '../support/history.js';
import { Script } from '../support/script/index.js';
import { dataFolderOf, runTwin } from '../support/twin.js';

const twoNamespaces = new Script();
twoNamespaces.nodes('a', 'b');
for (const name of ['shop/web', 'other/web']) twoNamespaces.deployment(name, { on: ['a', 'b'] });
const data = await dataFolderOf('stuck-terminating', 'rolling-drain', { quiet: twoNamespaces.wait(60).lines });
const twin = (cluster: string, ...words: string[]) => runTwin([...words, '--data', data, '--cluster', cluster]);

describe('twin findings', () => {
  test('prints symptoms beneath their cause, and --fail-on gives status 3', async () => {
    const { status, stdout, stderr } = await twin('stuck-terminating', 'findings', '--fail-on', 'warning');
    expect(stdout).toMatch(
      /^WARNING {2}NODE_LOST {2}node node-2.*\n {2}-> WARNING {2}STUCK_TERMINATING.*\n {4}-> WARNING {2}NOT_REPLACED/s,
    );
    expect([status, stderr]).toEqual([3, expect.stringContaining('4 open findings are WARNING or worse')]);
  });

  test('--fail-on passes over what has resolved, and is not hidden by --severity', async () => {
    const past = await twin(
      'rolling-drain',
      'findings',
      '--since',
      '0',
      '--kind',
      'outage',
      '--fail-on',
      'info',
      '-o',
      'json',
    );
    expect([past.status, JSON.parse(past.stdout)]).toMatchObject([
      0,
      [{ kind: 'OUTAGE', subject: { name: 'checkout' } }],
    ]);
    const hidden = await twin('stuck-terminating', 'findings', '--severity', 'critical', '--fail-on', 'warning');
    expect([hidden.status, hidden.stdout]).toEqual([3, '']);
  });

  test('answers straight from a dump, and points to what resolved within a recording', async () => {
    const dump = await runTwin(['findings', new URL('../data/dumps/get-nodes-pods.json', import.meta.url).pathname]);
    expect(dump.stdout).toContain('3 pods of 3 owners share node infra-2');
    const recording = await runTwin(['findings', recordingPath('rolling-drain')]);
    expect([recording.stdout, recording.stderr]).toEqual([
      '',
      expect.stringContaining('resolved earlier: add --since 0'),
    ]);
  });

  test('takes thresholds from the configuration, and refuses a misspelt one', async () => {
    const run = (thresholds: string) =>
      runTwin(['findings', recordingPath('new-node'), '--kind', 'node-overloaded'], {
        env: { TWIN_THRESHOLDS: thresholds },
      });
    expect(await run('{overloadShare: 0.99}')).toMatchObject({ status: 0, stdout: '' });
    expect(await run('{overloadShar: 0.99}')).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('overloadShar'),
    });
  });
});

describe('twin why', () => {
  test('says what is wrong, since when, and because of what', async () => {
    const time = new Date(Date.parse(truthOf('rolling-drain').outage.from) + 12_000).toISOString();
    const { stdout } = await twin('rolling-drain', 'why', 'deploy/checkout', '--at', time);
    expect(stdout.split('\n').slice(0, 4)).toEqual([
      expect.stringMatching(/: CHANGING since 2026-12-25T11:43:09Z$/),
      expect.stringContaining('is down, with 0 of 3 pods ready'),
      expect.stringContaining('evicted by the drain of node-3'),
      expect.stringMatching(/^Root cause: .*all 3 of its pods on node node-3/),
    ]);
  });

  test('still answers once it is over', async () => {
    const { stdout } = await twin('rolling-drain', 'why', 'checkout');
    expect(stdout).toMatch(/: HEALTHY\n.*Earlier outages.*no ready pod for 20s/s);
  });

  test.each(['node/node-2', 'pod/one-off', 'pod/ledger-1', 'node-2', 'one-off'])('explains %s', async (subject) => {
    const { stdout } = await twin(
      'stuck-terminating',
      'why',
      subject,
      '--at',
      truthOf('stuck-terminating').checkpoints[2].time,
    );
    expect(stdout.split('\n').slice(0, 2).join('\n')).toMatch(/FAILING.*Node node-2 is lost/s);
  });

  test('asks for a namespace only where the name is ambiguous, and suggests names', async () => {
    expect(await twin('quiet', 'why', 'web')).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('other and shop'),
    });
    expect(await twin('quiet', 'why', 'deploy/we', '-n', 'shop')).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('deployment/web'),
    });
  });
});
