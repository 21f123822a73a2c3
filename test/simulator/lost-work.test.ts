import { expect, test } from 'vitest';
import { type Step, whatIf } from '../../services/simulator/index.js';
import { Script } from '../support/script/index.js';

const onDisruption = (action: string) => ({ action, onPodConditions: [{ type: 'DisruptionTarget' }] });
const unlessExit = (code: number) => ({ action: 'FailJob', onExitCodes: { operator: 'NotIn', values: [code] } });
const policy = (...rules: object[]) => ({ podFailurePolicy: { rules } });

async function outcome(controller: object, on: string[], step: Step = { drain: 'a' }) {
  const script = new Script();
  script.nodes('a', 'b');
  script.job('etl', { on, controller });
  const [result] = whatIf((await script.history()).state, [step]).steps;
  return { running: result!.after.pods().length, lost: result!.lostWork.map(({ reason }) => reason).join() };
}

test.each<[string, object, string[], number, RegExp]>([
  ['the default limit', {}, ['a'], 1, /^$/],
  ['no retries', { backoffLimit: 0 }, ['a', 'b'], 0, /fails Job shop\/etl.*backoffLimit 0/],
  ['one retry, and two evictions', { backoffLimit: 1 }, ['a', 'a', 'b'], 0, /backoffLimit 1/],
  ['disruptions ignored', { backoffLimit: 0, ...policy(onDisruption('Ignore')) }, ['a', 'a'], 2, /^$/],
  ['an earlier rule on exit codes', policy(unlessExit(42), onDisruption('Ignore')), ['a'], 0, /podFailurePolicy/],
  ['a limit for each index', { backoffLimitPerIndex: 0 }, ['a', 'b'], 1, /fails its index for good/],
  ['no failed index borne', { backoffLimitPerIndex: 0, maxFailedIndexes: 0 }, ['a', 'b'], 0, /maxFailedIndexes 0/],
  ['a retry for each index', { backoffLimitPerIndex: 1 }, Array(8).fill('a'), 8, /^$/],
])('a drain of a Job with %s', async (_, controller, on, running, lost) => {
  expect(await outcome(controller, on)).toEqual({ running, lost: expect.stringMatching(lost) });
});

test('a deletion is no disruption, so the policy does not excuse it', async () => {
  const step = { forceDelete: { namespace: 'shop', name: 'etl-0' } };
  expect((await outcome({ backoffLimit: 0, ...policy(onDisruption('Ignore')) }, ['a'], step)).running).toBe(0);
});

test('nothing replaces the run-once pod of a custom resource', async () => {
  const script = new Script();
  script.nodes('a', 'b');
  const ownerReferences = [{ apiVersion: 'argoproj.io/v1alpha1', kind: 'Workflow', name: 'build', controller: true }];
  script
    .pod('step', { metadata: { ownerReferences }, spec: { restartPolicy: 'Never' } })
    .bind('a')
    .ready();
  const [result] = whatIf((await script.history()).state, [{ drain: 'a' }]).steps;
  expect([result!.after.pods(), result!.lostWork.length]).toEqual([[], 1]);
});
