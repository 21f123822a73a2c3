import { createWriteStream, existsSync, mkdirSync, renameSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { START_MS, SyntheticCluster, toSeconds } from './synthetic-cluster.js';
import { TEMPLATES } from './templates.js';

export const WORK_FOLDER = process.env.BENCH_DIR ?? join(tmpdir(), 'cluster-twin-bench');
const MINUTE_MS = 60_000;
const HOUR_MS = 60 * MINUTE_MS;

/** Every object once, then pod replacements at five a second. */
function* churn(nodes: number, pods: number, replacements: number): Generator<string> {
  const cluster = new SyntheticCluster(nodes, pods);
  yield* cluster.opening();
  for (let n = 0; n < replacements; n++) {
    cluster.clockMs = START_MS + 1000 + n * 200;
    yield* cluster.replacement(cluster.dice.below(pods));
  }
}

function* leases({ nodes, clockMs }: SyntheticCluster): Generator<string> {
  const time = new Date(clockMs).toISOString();
  for (const { node } of nodes) {
    const metadata = `{"name":"${node}","namespace":"kube-node-lease","resourceVersion":"${clockMs}"}`;
    const spec = `{"holderIdentity":"${node}","leaseDurationSeconds":40,"renewTime":"${time}"}`;
    yield `{"time":"${time}","type":"MODIFIED","object":{"apiVersion":"coordination.k8s.io/v1","kind":"Lease","metadata":${metadata},"spec":${spec}}}\n`;
  }
}

/** Memory wanders by up to 2%, and cpu by up to 20%, around half of what is requested. One sample in `spikeOneIn` is 40% higher. */
function* metrics({ nodes, pods, clockMs, dice }: SyntheticCluster, spikeOneIn = Infinity): Generator<string> {
  const time = new Date(clockMs).toISOString();
  const sample = (kind: string, metadata: string, body: string) =>
    `{"time":"${time}","type":"MODIFIED","object":{"apiVersion":"metrics.k8s.io/v1beta1","kind":"${kind}","metadata":${metadata},"timestamp":"${toSeconds(clockMs)}","window":"15s",${body}}}\n`;
  const usage = (millis: number, kibibytes: number) =>
    `"usage":{"cpu":"${Math.round(millis * 1e6)}n","memory":"${Math.round(kibibytes)}Ki"}`;
  const used = new Map(nodes.map(({ node }) => [node, { millis: 100, kibibytes: 900_000 }]));
  for (const { pod, space, app, node, cpu, memory } of pods) {
    const millis = (Number.parseInt(cpu, 10) * (400 + dice.below(201))) / 1000;
    const kibibytes = Number.parseInt(memory, 10) * (502 + dice.below(21)) * (dice.below(spikeOneIn) === 1 ? 1.4 : 1);
    used.get(node)!.millis += millis;
    used.get(node)!.kibibytes += kibibytes;
    yield sample(
      'PodMetrics',
      `{"name":"${pod}","namespace":"${space}"}`,
      `"containers":[{"name":"${app}",${usage(millis, kibibytes)}}]`,
    );
  }
  for (const [node, { millis, kibibytes }] of used)
    yield sample('NodeMetrics', `{"name":"${node}"}`, usage(millis, kibibytes));
}

/** A node joins, and another is cordoned, drained and deleted. */
function* nodeTurnover(cluster: SyntheticCluster, number: number): Generator<string> {
  const { nodes, busyNodes, pods, dice } = cluster;
  const joining = cluster.newNode(number, toSeconds(cluster.clockMs));
  const [leaving] = busyNodes.splice(dice.below(busyNodes.length), 1, joining);
  nodes.splice(nodes.indexOf(leaving!), 1, joining);
  yield cluster.line(TEMPLATES.node, joining, 'ADDED');
  yield cluster.line(TEMPLATES.cordonedNode, leaving!, 'MODIFIED');
  for (const [index, { node }] of pods.entries())
    if (node === leaving!.node) yield* cluster.replacement(index, TEMPLATES.evicted);
  yield cluster.line(TEMPLATES.cordonedNode, leaving!, 'DELETED');
}

/** 40 nodes and 400 pods: a replacement every 10 minutes, a kubelet eviction every 6 hours, a node replaced every 8. */
function* month(): Generator<string> {
  const cluster = new SyntheticCluster(40, 400);
  yield* cluster.opening();
  for (let sinceMs = 20_000; sinceMs <= 30 * 24 * HOUR_MS; sinceMs += 20_000) {
    cluster.clockMs = START_MS + sinceMs;
    yield* leases(cluster);
    if (sinceMs % (5 * MINUTE_MS) === 0) yield* metrics(cluster, 200);
    if (sinceMs % (10 * MINUTE_MS) === 0) yield* cluster.replacement(cluster.dice.below(400));
    if (sinceMs % (6 * HOUR_MS) === 0) yield* cluster.replacement(cluster.dice.below(400), TEMPLATES.killedByKubelet);
    if (sinceMs % (8 * HOUR_MS) === 0) yield* nodeTurnover(cluster, 40 + sinceMs / (8 * HOUR_MS));
  }
}

/** 300 nodes and 9,000 pods on which nothing happens: leases every 10 s, usage every 2 minutes. */
function* idle(hours: number): Generator<string> {
  const cluster = new SyntheticCluster(300, 9000);
  yield* cluster.opening();
  for (let sinceMs = 10_000; sinceMs <= hours * HOUR_MS + 3 * MINUTE_MS; sinceMs += 10_000) {
    cluster.clockMs = START_MS + sinceMs;
    yield* leases(cluster);
    if (sinceMs % (2 * MINUTE_MS) === 0) yield* metrics(cluster);
  }
}

export const IDLE_HOURS = 6;

export const HISTORIES = {
  usual: { nodes: 300, pods: 9000, lines: () => churn(300, 9000, 4000) },
  long: { nodes: 300, pods: 9000, lines: () => churn(300, 9000, 40_000) },
  wide: { nodes: 3000, pods: 90_000, lines: () => churn(3000, 90_000, 4000) },
  limit: { nodes: 5000, pods: 150_000, lines: () => churn(5000, 150_000, 4000) },
  month: { nodes: 40, pods: 400, lines: month },
  idleStart: { nodes: 300, pods: 9000, lines: () => idle(0) },
  idle: { nodes: 300, pods: 9000, lines: () => idle(IDLE_HOURS) },
};

export type HistoryName = keyof typeof HISTORIES;

function* inChunks(lines: Iterable<string>): Generator<string> {
  let chunk = '';
  for (const line of lines) {
    chunk += line;
    if (chunk.length < 1 << 20) continue;
    yield chunk;
    chunk = '';
  }
  yield chunk;
}

/** Written once, and kept between runs. */
export async function historyFile(name: HistoryName): Promise<string> {
  const path = join(WORK_FOLDER, `${name}.jsonl`);
  if (existsSync(path)) return path;
  mkdirSync(WORK_FOLDER, { recursive: true });
  await pipeline(inChunks(HISTORIES[name].lines()), createWriteStream(`${path}.part`));
  renameSync(`${path}.part`, path);
  return path;
}
