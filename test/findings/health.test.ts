import { expect, test } from 'vitest';
import { diagnosePod, podHealth, podRestarts, podStatus } from '../../services/analysis/index.js';
import { MemoryState, PARTIAL_ANNOTATION, podOf, qualifiedName } from '../../services/kube/index.js';
import { historyOfRecording, truthOf } from '../support/history.js';
import { Script } from '../support/script/index.js';

const STARTED = '2026-01-01T00:00:00Z';
const NOW = { sequence: 1, timeMs: Date.parse('2026-01-01T00:05:00Z') };
const DELETING = { deletionTimestamp: '2026-01-01T00:05:30Z' };

const waiting = (reason: string, more = {}) => ({ name: 'app', state: { waiting: { reason } }, ...more });
const ended = (reason: string | undefined, exitCode: number, more = {}) => ({
  name: 'app',
  state: { terminated: { reason, exitCode, ...more } },
});
const running = (ready: boolean, more = {}) => ({ name: 'app', ready, state: { running: {} }, ...more });
const killedAt = (finishedAt: string) => ({
  restartCount: 1,
  lastState: { terminated: { reason: 'OOMKilled', exitCode: 137, finishedAt } },
});
const ready = (status: string, lastTransitionTime = STARTED) => ({
  conditions: [{ type: 'Ready', status, lastTransitionTime }],
});
const phase = (name: string, ...containerStatuses: object[]) => ({ phase: name, containerStatuses });
const inits = (...initContainerStatuses: object[]) => ({
  ...phase('Pending', waiting('PodInitializing')),
  initContainerStatuses,
});

function pod(status: object, metadata: object = {}, spec: object = {}) {
  const initContainers = [{ name: 'proxy', restartPolicy: 'Always' }, { name: 'app' }];
  const manifest = {
    kind: 'Pod',
    metadata: { name: 'web', ...metadata },
    spec: { nodeName: 'a', initContainers, ...spec },
    status: { startTime: STARTED, ...status },
  };
  return podOf(manifest, NOW);
}

const SIDECAR = running(true, { name: 'proxy', started: true, restartCount: 2 });

test.each([
  ['Running', 'SERVING', pod({ ...phase('Running', running(true)), ...ready('True') })],
  ['Running', 'SERVING', pod({ ...phase('Running', running(true, killedAt(STARTED))), ...ready('True') })],
  ['Running', 'SERVING', pod({ ...phase('Running', ended('Completed', 0), running(true)), ...ready('True') })],
  ['Running', 'SERVING', pod(phase('Running'), { annotations: { [PARTIAL_ANNOTATION]: 'true' } })],
  ['Running', 'STARTING', pod({ ...phase('Running', running(false)), ...ready('False') })],
  ['Running', 'UNREADY', pod({ ...phase('Running', running(false)), ...ready('False', '2026-01-01T00:04:00Z') })],
  [
    'Running',
    'UNREADY',
    pod({ ...phase('Running', running(false, killedAt(STARTED))), ...ready('False', '2026-01-01T00:04:00Z') }),
  ],
  [
    'Running',
    'OOM_KILLED',
    pod({
      ...phase('Running', running(false, killedAt('2026-01-01T00:04:00Z'))),
      ...ready('False', '2026-01-01T00:04:01Z'),
    }),
  ],
  ['NotReady', 'STARTING', pod({ ...phase('Running', ended('Completed', 0), running(true)), ...ready('False') })],
  ['Pending', 'PENDING', pod(phase('Pending'), {}, { nodeName: undefined })],
  [
    'SchedulingGated',
    'PENDING',
    pod(
      { conditions: [{ type: 'PodScheduled', status: 'False', reason: 'SchedulingGated' }] },
      {},
      { nodeName: undefined },
    ),
  ],
  ['ImagePullBackOff', 'UNREADY', pod(phase('Pending', waiting('ImagePullBackOff')))],
  ['CrashLoopBackOff', 'CRASHING', pod(phase('Running', waiting('CrashLoopBackOff')))],
  ['CrashLoopBackOff', 'OOM_KILLED', pod(phase('Running', waiting('CrashLoopBackOff', killedAt(STARTED))))],
  ['Error', 'CRASHING', pod(phase('Running', ended('Error', 137)))],
  ['OOMKilled', 'OOM_KILLED', pod(phase('Failed', ended('OOMKilled', 137)))],
  ['Signal:9', 'FAILED', pod(phase('Failed', ended(undefined, 137, { signal: 9 })))],
  ['Error', 'FAILED', pod(phase('Failed', ended('Completed', 0), ended('Error', 1)))],
  ['Evicted', 'FAILED', pod({ ...phase('Failed'), reason: 'Evicted' })],
  ['Completed', 'SUCCEEDED', pod(phase('Succeeded', ended('Completed', 0)))],
  ['Init:1/2', 'STARTING', pod(inits(SIDECAR, running(false)))],
  ['Init:RunContainerError', 'CRASHING', pod(inits(SIDECAR, waiting('RunContainerError')))],
  ['Init:ExitCode:2', 'CRASHING', pod(inits(SIDECAR, ended(undefined, 2)))],
  ['PodInitializing', 'STARTING', pod(inits(SIDECAR, ended('Completed', 0)))],
  ['Terminating', 'TERMINATING', pod(phase('Running', running(true)), DELETING)],
  ['Completed', 'TERMINATING', pod(phase('Succeeded', ended('Completed', 0)), DELETING)],
  ['Unknown', 'TERMINATING', pod({ ...phase('Running', running(true)), reason: 'NodeLost' }, DELETING)],
])('case %#: kubectl shows %s, and the pod is %s', (status, health, model) => {
  const state = Object.assign(new MemoryState(), { position: NOW });
  const diagnosis = diagnosePod(state, model);
  expect([podStatus(model), diagnosis.health, diagnosis.evidence.length]).toEqual([
    status,
    health,
    health === 'SERVING' ? 0 : 1,
  ]);
});

test('restarts of init containers count until the pod is initialized, and those of sidecars always', () => {
  const init = { ...ended('Completed', 0), restartCount: 5 };
  expect(
    podRestarts(
      pod({ ...phase('Running', running(true, { restartCount: 1 })), initContainerStatuses: [SIDECAR, init] }),
    ),
  ).toBe(3);
  expect(podRestarts(pod(inits(SIDECAR, waiting('CrashLoopBackOff', { restartCount: 5 }))))).toBe(7);
});

test('every victim of a real kubelet has failed, also one that is shown as Succeeded', async () => {
  const { state } = await historyOfRecording('memory-pressure');
  const evicted = truthOf('memory-pressure').episodes[0].evicted.map(({ pod }: any) => pod);
  const victims = state.pods().filter((each) => evicted.includes(qualifiedName(each)));
  expect(victims.map(({ phase }) => phase)).toContain('Succeeded');
  expect(victims.map((each) => podHealth(state, each))).toEqual(Array(5).fill('FAILED'));
});

test('a pod is doubtful once its node is deleted, but not because a dump lacks the node', async () => {
  const script = new Script();
  const [a] = script.nodes('a', 'b');
  script.deployment('web', { on: ['a'] });
  script.wait(20);
  a.remove();
  const histories = [await script.history(), await script.snapshot()];
  expect(histories.map((history) => podHealth(history.state, history.state.pods()[0]!, history))).toEqual([
    'DOUBTFUL',
    'SERVING',
  ]);
});
