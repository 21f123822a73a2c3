import { describe, expect, test } from 'vitest';
import { podOf } from '../../services/kube/index.js';
import { caseText, labText, Store, storeOf } from './support.js';

const described = labText('describe-pods.txt');
const oom = caseText('describe-pod-oom.txt');
const podsIn = (store: Store) =>
  store.alive().map((name) => store.log().lastVersion({ kind: 'Pod', namespace: 'shop', name })!);

describe('kubectl describe pods gives what kubectl get gave at the same moment', async () => {
  const gist = (manifest: any) => {
    const { name, labels, nodeName, phase, owner, spec, containers, readyCondition, startedAtMs, unscheduled } = podOf(
      manifest,
      { sequence: 1, timeMs: 0 },
    );
    const { requests, hostPorts, ports, volumeTypes, nodeSelector, tolerations, references } = spec;
    return {
      pod: [name, labels, nodeName, phase, owner?.name, readyCondition, startedAtMs, unscheduled?.message],
      spec: [requests, spec.containers, hostPorts, ports, volumeTypes, nodeSelector],
      sets: [tolerations, references?.filter((each) => each.name !== 'kube-root-ca.crt')].map(
        (all) => new Set<any>(all),
      ),
      containers: containers.map(({ started: _, waitingMessage: __, ...shown }) => shown),
    };
  };
  const expected = podsIn(await storeOf(labText('describe-pods.json'))).map(gist);

  test.each([
    ['as printed', described],
    ['in a ticket', `It fails:\n\`\`\`\n$ kubectl describe pods\n${described}\`\`\`\nAny idea?`],
    ['indented, with CRLF', described.replace(/^/gm, '    ').replaceAll('\n', '\r\n')],
  ])('%s', async (_name, text) => {
    const store = await storeOf(text, { keepLiterals: true });
    expect(podsIn(store).map(gist)).toEqual(expected);
    expect(store.alive('Event')).toHaveLength(11);
    expect(JSON.stringify(store.records())).not.toContain('hunter2');
  });
});

test('a kill for memory is found, with its limit', async () => {
  const { findings } = await (await storeOf(oom)).ask('findings(kinds: [OOM_KILLED]) { items { summary } }');
  expect(findings.items).toEqual([{ summary: expect.stringMatching(/256 ?Mi/) }]);
});

test.each([
  ['the earliest time that they allow', undefined, '2026-05-04T09:00:00Z', '2026-05-04T09:58:20Z'],
  ['--time', Date.parse('2026-05-04T10:00:00Z'), '2026-05-04T09:01:00Z', '2026-05-04T09:59:20Z'],
])('the ages of Events count back from %s', async (_name, timeMs, firstTimestamp, lastTimestamp) => {
  const event = (await storeOf(oom, { timeMs })).records().find(({ object }) => object?.kind === 'Event').object;
  expect(event).toMatchObject({ reason: 'BackOff', count: 250, firstTimestamp, lastTimestamp });
});

test('a pod that is being deleted, or that waits, has done so for the age shown', async () => {
  const ending = oom.replace(/^Status:.*/m, 'Status:  Terminating (lasts 3h)\nTermination Grace Period:  30s');
  const waiting = described.split('\n\n\n')[2]!.replace(' 7s ', ' 25m ');
  const warnings = 'findings(minSeverity: WARNING) { items { kind } }';
  expect((await (await storeOf(ending)).ask(warnings)).findings.items).toContainEqual({ kind: 'STUCK_TERMINATING' });
  expect((await (await storeOf(waiting)).ask(warnings)).findings.items).toEqual([{ kind: 'UNSCHEDULABLE' }]);
});

test('a manifest of the same pod wins', async () => {
  const store = new Store();
  await store.files({ described, manifests: labText('describe-pods.json') });
  expect(podsIn(store).map(({ metadata }) => metadata.uid !== undefined)).toEqual([true, true, true, true]);
});

test.each([
  ['cut off', oom.slice(0, oom.indexOf('    Ready:')), /stdin:\d+: .*pod on line 1 is cut off/],
  ['without its indentation', oom.replace(/^ {2}(?=\S)/gm, ''), /stdin:\d+: .*(indentation|cut off)/],
])('a description that is %s is refused', async (_name, text, message) => {
  await expect(storeOf(text)).rejects.toThrow(message);
});

test('an old pod has been unready since its first warning, not since its start', async () => {
  const store = await storeOf(oom.replace('Mon, 04 May 2026 09:00:00', 'Fri, 01 May 2026 09:00:00'));
  const pod = podOf(store.records().find(({ object }) => object?.kind === 'Pod').object, { sequence: 1, timeMs: 0 });
  expect(pod.readyChangedAtMs).toBe(Date.parse('2026-05-04T08:59:20Z'));
});
