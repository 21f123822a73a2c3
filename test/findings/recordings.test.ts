import { describe, expect, test } from 'vitest';
import {
  causalChain,
  findingById,
  findingsAt,
  findingsOfWorkload,
  findingTransitions,
  podHealth,
} from '../../services/analysis/index.js';
import { isReady, qualifiedName } from '../../services/kube/index.js';
import type { RecordedHistory } from '../../services/projector/index.js';
import {
  atTime,
  historyOfLines,
  historyOfLog,
  historyOfRecording,
  linesOf,
  logOfLines,
  RECORDINGS,
  truthOf,
} from '../support/history.js';
import { brief, ever, names, only, open } from './support.js';

function* everyPosition(history: RecordedHistory) {
  for (let sequence = 1; sequence <= history.position.sequence; sequence++) yield history.at(sequence);
}

function after(history: RecordedHistory, time: string, seconds: number) {
  return atTime(history, Date.parse(time) + seconds * 1000);
}

test.each(['healthy', 'autoscaled'])('%s has no warning and no outage at any position', async (name) => {
  const history = await historyOfRecording(name);
  const seen = [...everyPosition(history)].flatMap((then) => findingsAt(then));
  expect(seen.filter(({ severity, kind }) => severity !== 'INFO' || kind === 'OUTAGE').map(brief)).toEqual([]);
});

test("autoscaled: the reclaimed node's findings resolve when it is deleted", async () => {
  const history = await historyOfRecording('autoscaled');
  const { node } = truthOf('autoscaled').reclaimed;
  const deletion = history.lastSeen({ kind: 'Node', name: node })!;
  const about = (sequence: number) => open(history.at(sequence)).filter(({ subject }) => subject.name === node);
  expect(about(deletion.sequence - 1).map(({ kind }) => kind)).toEqual(['NODE_LOST', 'STALE_RUNNING']);
  for (let sequence = deletion.sequence; sequence <= history.position.sequence; sequence++)
    expect(about(sequence)).toEqual([]);
});

test('rolling-drain: the pile-up is a warning before the last drain, and explains the outage', async () => {
  const history = await historyOfRecording('rolling-drain');
  const { checkpoints, app, concentratedOn, outage } = truthOf('rolling-drain');
  expect(open(atTime(history, checkpoints[2].time), 'CONCENTRATED')).toEqual([]);
  const pile = open(atTime(history, checkpoints[3].time), 'CONCENTRATED').find(({ subject }) => subject.name === app)!;
  expect([pile.severity, names(pile.related)]).toEqual(['WARNING', [concentratedOn]]);

  const [down, ...others] = ever(history, 'OUTAGE');
  expect([brief(down!), others]).toEqual([`CRITICAL OUTAGE ${app}`, []]);
  expect(Math.abs(down!.sinceMs - Date.parse(outage.from))).toBeLessThan(1000);
  expect(Math.abs(down!.resolvedAtMs! - Date.parse(outage.to))).toBeLessThan(1000);
  expect(down!.causedBy?.id).toBe(pile.id);
  expect(down!.summary).toMatch(/drain of node-3.*20s to start/);
  expect(ever(history, 'EVICTION_CASCADE')).toEqual([]);
});

describe('stuck-terminating', async () => {
  const history = await historyOfRecording('stuck-terminating');
  const truth = truthOf('stuck-terminating');
  const stuck = atTime(history, truth.checkpoints.find(({ label }: any) => label === 'stuck').time);

  test('pods are doubtful while the API server still calls them ready', () => {
    const then = after(history, truth.frozenAt, 35);
    const doubtful = then.state.pods().filter((pod) => podHealth(then.state, pod) === 'DOUBTFUL');
    expect(doubtful.map(qualifiedName)).toEqual(truth.victims);
    expect(doubtful.every(isReady)).toBe(true);
    expect(only(then, 'STALE_RUNNING').related.map(qualifiedName)).toEqual(truth.victims);
  });

  test('each stuck thing has its cause, and leads to the lost node', () => {
    const told = open(stuck).map((each) => [
      each.kind,
      qualifiedName(each.subject),
      each.cause,
      causalChain(each).at(-1)!.kind,
    ]);
    expect(told).toEqual([
      ['NODE_LOST', truth.node, 'NODE_UNREACHABLE', 'NODE_LOST'],
      ['STUCK_TERMINATING', truth.node, 'NODE_UNREACHABLE', 'NODE_LOST'],
      ['STUCK_TERMINATING', truth.finalizerPod, 'FINALIZER', 'STUCK_TERMINATING'],
      ['NOT_REPLACED', truth.statefulPod, 'STATEFULSET_WAITS', 'NODE_LOST'],
      ['NOT_REPLACED', truth.barePod, 'NO_CONTROLLER', 'NODE_LOST'],
      ['EVICTION_CASCADE', truth.node, undefined, 'NODE_LOST'],
      ['NAMESPACE_BLOCKED', truth.blockedNamespace, undefined, 'NODE_LOST'],
    ]);
    const [lost, onNode, finalizer] = open(stuck);
    expect([lost, onNode, finalizer].map((each) => each!.severity)).toEqual(['WARNING', 'WARNING', 'WARNING']);
    expect(onNode!.related.map(qualifiedName)).toEqual(truth.victims);
    expect(onNode!.summary).toMatch(/2m \d+s overdue.*replacement of billing\/ledger-1.*deletion of namespace scratch/);
    expect(onNode!.remedy).toMatch(/--force.*Risk/);
    expect(finalizer!.summary).toContain('example.com/snapshot');
  });

  test('a workload gets its findings, root first, and a namespace those that touch it', () => {
    const ledger = { kind: 'StatefulSet', namespace: 'billing', name: 'ledger' };
    expect(findingsOfWorkload(stuck, ledger).map(({ kind }) => kind)).toEqual([
      'NODE_LOST',
      'STUCK_TERMINATING',
      'NOT_REPLACED',
      'EVICTION_CASCADE',
    ]);
    expect(findingsAt(stuck, { namespace: 'scratch' }).map(({ subject }) => subject.name)).toEqual([
      'node-2',
      'node-2',
      'one-off',
      'node-2',
      'scratch',
    ]);
  });

  test('at the end the StatefulSet pod is no longer stuck', () => {
    expect(
      open(history)
        .flatMap((each) => [each.subject, ...(each.kind === 'STUCK_TERMINATING' ? each.related : [])])
        .map(qualifiedName),
    ).not.toContain(truth.statefulPod);
  });
});

test('anti-affinity-ignored: the scheduler is told from drift', async () => {
  const { node, pods, drift } = truthOf('anti-affinity-ignored');
  const found = open(await historyOfRecording('anti-affinity-ignored'), 'ANTI_AFFINITY_VIOLATED');
  expect(found.map((each) => [brief(each), each.cause, names(each.related)])).toEqual([
    [`WARNING ANTI_AFFINITY_VIOLATED ${drift.node}`, 'DRIFT', drift.pods],
    [`WARNING ANTI_AFFINITY_VIOLATED ${node}`, 'SCHEDULER_IGNORED_RULE', pods],
  ]);
  expect(found[1]!.affected).toHaveLength(3);
});

test('new-node: full nodes, an idle one and a budget that pins are worth knowing, and no more', async () => {
  const history = await historyOfRecording('new-node');
  const { fullNodes, newNode } = truthOf('new-node');
  expect(open(history).map(brief)).toEqual([
    ...fullNodes.map((name: string) => `INFO NODE_OVERLOADED ${name}`),
    `INFO IMBALANCED ${fullNodes[0]}`,
    'INFO DRAIN_BLOCKED nexus',
  ]);
  expect(names(only(history, 'IMBALANCED').related)).toEqual([newNode]);
});

test('preemption-chain: the pending pods lead back to where it began', async () => {
  const { pending, trigger } = truthOf('preemption-chain');
  const finding = only(await historyOfRecording('preemption-chain'), 'UNSCHEDULABLE');
  expect([finding.subject.name, names(finding.related)]).toEqual(['batch', pending]);
  expect(brief(finding.causedBy!)).toBe('INFO EVICTION_CASCADE gpu-1');
  expect(finding.causedBy!.summary).toContain(trigger);
});

test('zone-outage: the constraint breaks when the zone is back, and one cascade covers both nodes', async () => {
  const history = await historyOfRecording('zone-outage');
  const { checkpoints, victims } = truthOf('zone-outage');
  expect(open(atTime(history, checkpoints[1].time), 'SPREAD_VIOLATED')).toEqual([]);
  const finding = only(history, 'SPREAD_VIOLATED');
  expect(finding.cause).toBe('DRIFT');
  expect(finding.summary).toContain('4 in zone-a, 0 in zone-b and 5 in zone-c');
  expect(names(only(history, 'EVICTION_CASCADE').related)).toEqual(victims);
  expect(ever(history, 'OUTAGE')).toEqual([]);
});

describe.each([
  ['as recorded', () => true],
  ['without Events', (kind: string) => kind !== 'Event'],
  ['without metrics', (kind: string) => !kind.endsWith('Metrics')],
])('the memory recordings %s', (form, keeps) => {
  const historyOf = (name: string) => historyOfLines(linesOf(name).filter(({ object }) => keeps(object.kind)));

  test('memory-pressure: a cascade and one admission loop, and no OOM kill', async () => {
    const history = await historyOf('memory-pressure');
    expect(ever(history, 'EVICTION_CASCADE', 'ADMISSION_LOOP', 'OOM_KILLED').map(brief)).toEqual([
      'WARNING EVICTION_CASCADE worker-1',
      'WARNING ADMISSION_LOOP log-shipper',
    ]);
    const [loop] = ever(history, 'ADMISSION_LOOP');
    expect(loop!.summary).toContain('pinned');
    expect(loop!.causedBy?.kind).toBe('EVICTION_CASCADE');
  });

  test('oom: kills at a limit are told from those of the kernel, and a frozen node serves nothing', async () => {
    const history = await historyOf('oom');
    const truth = truthOf('oom');
    const kills = ever(history, 'OOM_KILLED');
    for (const { pod, cause } of truth.oomKilled) {
      const finding = kills.find(({ subject }) => qualifiedName(subject) === pod)!;
      expect(finding.causedBy?.subject.name).toBe(cause === 'node-exhausted' ? truth.node : undefined);
      expect(finding.caveats.join()).toContain('child process');
    }
    expect(kills.filter(({ severity }) => severity === 'WARNING').map(({ subject }) => subject.name)).toEqual([
      truth.node,
      'resizer-865f8c858-p94ck',
    ]);
    expect(ever(history, 'NODE_OVERLOADED').map(({ summary }) => summary.includes('by usage'))).toEqual(
      form === 'without metrics' ? [] : [true],
    );

    const frozen = after(history, truth.frozenAt, 35);
    expect(frozen.state.pods().map((pod) => [isReady(pod), podHealth(frozen.state, pod)])).toEqual(
      Array(8).fill([true, 'DOUBTFUL']),
    );
    expect(only(frozen, 'STALE_RUNNING').related).toHaveLength(8);
  });
});

describe.each(RECORDINGS)('%s', (name) => {
  test('findings cite records of the log, and are the same after a rebuild', async () => {
    const log = await logOfLines(linesOf(name));
    const history = historyOfLog(log);
    const told = [...findingTransitions(history, 0).map(({ finding }) => finding), ...ever(history)];
    for (const finding of told) {
      expect(finding.evidence.length, finding.summary).toBeGreaterThan(0);
      expect(`${finding.summary} ${finding.remedy ?? ''}`).not.toMatch(/undefined|NaN|Infinity| {2}|\.\./);
      for (const { sequence, timeMs, subject } of finding.evidence) {
        const record: any = log.get(sequence);
        const cited = record.object?.involvedObject?.name ?? record.object?.metadata.name ?? record.node;
        expect([record.timeMs, cited]).toEqual([timeMs, subject.name]);
      }
    }
    expect(JSON.stringify(ever(historyOfLog(log)))).toBe(JSON.stringify(ever(history)));
    for (const { id, summary } of ever(history)) expect(findingById(history, id)?.summary).toBe(summary);
  });

  test('transitions are the differences between the findings of one position and the next', async () => {
    const history = await historyOfRecording(name);
    const expected: string[] = [];
    let before = new Map<string, string>();
    for (const then of everyPosition(history)) {
      const now = new Map(findingsAt(then).map(({ id, severity }) => [id, severity]));
      for (const id of new Set([...before.keys(), ...now.keys()]))
        if (before.get(id) !== now.get(id))
          expected.push(`${then.position.sequence} ${id} ${now.get(id) ?? 'resolved'}`);
      before = now;
    }
    const spell = (from: number, upTo: number) =>
      findingTransitions(history.at(upTo), from).map(
        ({ sequence, type, finding }) =>
          `${sequence} ${finding.id} ${type === 'RESOLVED' ? 'resolved' : finding.severity}`,
      );
    const end = history.position.sequence;
    expect(spell(0, end).sort()).toEqual(expected.sort());
    const warned = new Set(expected.filter((line) => /WARNING|CRITICAL/.test(line)).map((line) => line.split(' ')[1]));
    const paged = findingTransitions(history, 0, 'WARNING');
    expect(new Set(paged.map(({ finding }) => finding.id))).toEqual(warned);
    expect(paged.filter(({ type, finding }) => type === 'OPENED' && finding.severity === 'INFO')).toEqual([]);
    const inPieces = Array.from({ length: Math.ceil(end / 7) }, (_, piece) => spell(piece * 7, piece * 7 + 7));
    expect(inPieces.flat()).toEqual(spell(0, end));
  });
});
