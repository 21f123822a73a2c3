import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { truthOf } from '../support/history.js';
import { dataFolderOf, runTwin, scratchFolder } from '../support/twin.js';

const { checkpoints } = truthOf('rolling-drain');
let data: string;
const twin = (...words: string[]) => runTwin([...words, '--data', data]);

beforeAll(async () => {
  data = await dataFolderOf('rolling-drain');
});

test('what-if takes its steps in the order given, and --fail-on gives status 3', async () => {
  const at = ['--at', checkpoints[0].time, '--fail-on', 'outage,blocked,unschedulable'];
  const careful = await twin(
    'what-if',
    '--drain',
    'node-1',
    '--uncordon',
    'node-1',
    '--scale',
    'shop/checkout=4',
    '-o',
    'json',
    ...at,
  );
  expect(careful.status).toBe(0);
  expect(JSON.parse(careful.stdout).steps.map(({ summary }) => summary.split(' ')[0])).toEqual([
    'Drained',
    'Uncordoned',
    'Scaled',
  ]);
  const hasty = await twin('what-if', '--drain', 'node-1', '--drain', 'node-2', '--drain', 'node-3', ...at);
  expect([hasty.status, hasty.stderr]).toEqual([
    3,
    expect.stringMatching(/outage: shop\/deployment\/checkout; blocked: .*; unschedulable/),
  ]);
});

test('resilience and rebalance see the pile-up, and drain plans around it', async () => {
  const at = ['--at', checkpoints[3].time];
  expect((await twin('resilience', '--by', 'node', ...at)).stdout).toMatch(
    /deployment\/checkout +node-3 +3 -> 0 +outage +yes/,
  );
  expect(JSON.parse((await twin('rebalance', '-o', 'json', ...at)).stdout).moves).toHaveLength(4);
  expect((await twin('drain', 'node-3', ...at)).stdout).toContain('node-3 is empty');
});

test('a profile file changes the prediction', async () => {
  const file = join(scratchFolder(), 'scheduler.yaml');
  writeFileSync(file, '\ufeffprofiles:\r\n- plugins: {score: {disabled: [{name: "*"}]}}\r\n');
  const { stdout } = await twin('what-if', '--scale', 'shop/checkout=4', '--scheduler-profile', file, '-o', 'json');
  expect(JSON.parse(stdout).steps[0].moves[0].alternatives).toHaveLength(2);
});

test.each([
  [['resilience', '--by', 'no-such-label'], 1, 'no node has the label'],
  [['what-if'], 2, 'at least one step'],
  [['what-if', '--scale', 'web'], 2, 'WORKLOAD=REPLICAS'],
  [['drain'], 2, 'Name the nodes'],
  [['rebalance', '--apply', '--at', '1'], 2, 'cannot be given with --at'],
  [['rebalance', '--apply', '--yes'], 1, 'kubeconfig'],
])('%j fails with status %i', async (words, status, message) => {
  expect(await twin(...words)).toMatchObject({ status, stderr: expect.stringContaining(message) });
});
