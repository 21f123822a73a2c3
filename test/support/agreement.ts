import { expect } from 'vitest';
import { DataFolder, isObjectChange, recordsOf } from '../../services/log/index.js';
import { verifyHistory } from '../../services/projector/index.js';
import type { ScriptedCluster } from './scripted-api-server/index.js';
import { type Asker, twinOfLog } from './twin.js';
import { until } from './waiting.js';

const ANSWERS = `query ($sequence: SafeInt!) { cluster(at: { sequence: $sequence }) {
  name sequence time
  coverage { from to kinds gaps { from to kinds reason } }
  nodes { items { name ready requested { cpuMillis } } }
  pods(first: 1000) { items { uid namespace name nodeName status health manifest } }
  changes(newestFirst: true, first: 200) { totalCount items { sequence time type summary listed inferred patch } }
  findings(since: { sequence: 1 }, first: 1000) { items { id kind summary openedAt resolvedAt caveats } }
} }`;

/** A broad set of answers at one position, as the text that was sent. */
export async function answersAt(twin: Asker, sequence: number) {
  return JSON.stringify(await twin.query(ANSWERS, { sequence }));
}

export async function headOf(twin: Asker): Promise<number> {
  return (await twin.response('{ cluster { sequence } }')).data?.cluster.sequence ?? 0;
}

export const versionsOf = (pods: any[]) =>
  pods
    .map(({ metadata }) => `${metadata.uid} ${metadata.resourceVersion}`)
    .sort()
    .join('\n');

/** Returns once the twin shows exactly the pods that the source of truth has. */
export async function untilItShows(twin: Asker, truePods: () => any[] | Promise<any[]>) {
  await until('the twin to show the true pods', async () => {
    const { data } = await twin.response('{ cluster { pods(first: 1000) { items { manifest } } } }');
    return data && versionsOf(data.cluster.pods.items.map((pod: any) => pod.manifest)) === versionsOf(await truePods());
  });
}

export function withLog<Result>(
  data: string,
  work: (log: ReturnType<DataFolder['readLog']>, folder: DataFolder) => Result,
) {
  const folder = DataFolder.forReading(data);
  const log = folder.readLog(folder.clusters()[0]!);
  return Promise.resolve(work(log, folder)).finally(() => log.close());
}

/** Every change of a pod after this version is in the log, once and in order. */
export function expectEveryChangeOnce(data: string, cluster: ScriptedCluster, afterVersion: number) {
  const told = (events: readonly { type: string; object: any }[]) =>
    events
      .filter(({ object }) => object.kind === 'Pod' && Number(object.metadata.resourceVersion) > afterVersion)
      .map(({ type, object }) => `${type} ${object.metadata.resourceVersion}`);
  expect(told(cluster.history).length).toBeGreaterThan(0);
  return withLog(data, (log) =>
    expect(told([...recordsOf(log)].filter(isObjectChange))).toEqual(told(cluster.history)),
  );
}

/** The log is sound, the stored history is what it folds to, and a rebuild repeats the answers that were given. */
export function expectSameAsRebuild(data: string, answers: ReadonlyMap<number, string>) {
  return withLog(data, async (log, folder) => {
    const cluster = log.cluster()!;
    expect(log.problems()).toEqual([]);
    expect(verifyHistory(log, folder.historyPath(cluster), cluster)).toEqual([]);
    const rebuilt = await twinOfLog(log, { cluster });
    expect(answers.size).toBeGreaterThan(0);
    for (const [sequence, answer] of answers)
      expect(JSON.parse(await answersAt(rebuilt, sequence))).toEqual(JSON.parse(answer));
  });
}

/** The answers at the newest position, for `expectSameAsRebuild`. */
export async function presentAnswers(twin: Asker) {
  const sequence = await headOf(twin);
  return new Map([[sequence, await answersAt(twin, sequence)]]);
}

export const readiness = (url: string) => fetch(`${url}/readyz`).then((response) => response.text());
export const untilReady = (url: string) =>
  until(`${url} to be ready`, async () => (await readiness(url)) === 'ready\n');

/** Keeps the cluster changing until the returned function is called. */
export function keepChurning(cluster: ScriptedCluster, everyMs = 100) {
  const timer = setInterval(() => cluster.churn(1), everyMs).unref();
  return () => clearInterval(timer);
}
