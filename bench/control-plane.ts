import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Lab, startLab } from '../test/support/lab/index.js';
import { kubernetesProgram } from '../test/support/lab/programs.js';
import { scratchFolder } from '../test/support/twin.js';
import { until } from '../test/support/waiting.js';
import { SyntheticCluster } from './histories/synthetic-cluster.js';
import { medianOf, millisecondsOf, peakMegabytesIn, percentile, report } from './measure.js';
import { nodeQueryMs, placementsPerSecond } from './questions.js';
import { serve, serveImported } from './serving.js';

const WRITERS = 8;
const PODS_TO_SCHEDULE = 1000;
const CHURN_PER_SECOND = 50;
const LAG_SAMPLES = 500;

/** Without controllers there are no service accounts, and nothing would lift a new node's taint. */
const API_SERVER_FLAGS = ['--disable-admission-plugins=ServiceAccount,TaintNodesByCondition'];

/** The synthetic requests can exceed the recorded limits, which the API server refuses. The scheduler reads no limits. */
const withoutLimits = (key: string, value: unknown) => (key === 'limits' ? undefined : value);

const podPath = ({ metadata }: any) => `/api/v1/namespaces/${metadata.namespace}/pods/${metadata.name}`;

async function createAll(lab: Lab, objects: any[]): Promise<void> {
  const queue = objects.values();
  const writer = async () => {
    for (const { metadata, spec, ...rest } of queue) {
      const { uid, resourceVersion, managedFields, creationTimestamp, ...kept } = metadata;
      const group = rest.apiVersion === 'v1' ? '/api/v1' : `/apis/${rest.apiVersion}`;
      const path = `${group}${kept.namespace ? `/namespaces/${kept.namespace}` : ''}/${rest.kind.toLowerCase()}s`;
      const { priority, priorityClassName, runtimeClassName, overhead, ...podSpec } = spec;
      await lab.kube.post(path, { ...rest, metadata: kept, spec: podSpec });
    }
  };
  await Promise.all(Array.from({ length: WRITERS }, writer));
}

/** From the first binding to the last, with the queue full from the start. */
async function schedulerPodsPerSecond(lab: Lab, pods: any[]): Promise<number> {
  const pending = pods.map(({ metadata, spec: { nodeName, ...spec }, ...rest }) => ({
    ...rest,
    metadata: { ...metadata, name: `${metadata.name}-new` },
    spec,
  }));
  await createAll(lab, pending);
  const { resourceVersion } = (await lab.kube.get('/api/v1/pods?limit=1')).metadata;
  const watch = await lab.kube.open(
    'GET',
    `/api/v1/pods?watch=1&fieldSelector=spec.nodeName%3D&resourceVersion=${resourceVersion}`,
  );
  const flags = ['--leader-elect=false', '--secure-port=0', '--kube-api-qps=5000', '--kube-api-burst=5000'];
  const scheduler = spawn(kubernetesProgram('kube-scheduler'), [`--kubeconfig=${lab.kubeconfig}`, ...flags], {
    stdio: 'ignore',
  });
  const boundAtMs: number[] = [];
  createInterface({ input: watch })
    .on('error', () => {})
    .on('line', (line) => line.startsWith('{"type":"DELETED"') && boundAtMs.push(performance.now()));
  try {
    await until('the bindings', () => boundAtMs.length >= pending.length, 300_000);
  } finally {
    scheduler.kill('SIGKILL');
    watch.destroy();
  }
  return (pending.length - 1) / ((boundAtMs.at(-1)! - boundAtMs[0]!) / 1000);
}

/** From the API server's answer to a write until a query shows it, while other pods change. */
async function liveFigures(lab: Lab, [probe, ...others]: any[]): Promise<void> {
  const twin = await serve(['--data', scratchFolder(), '--kubeconfig', lab.kubeconfig]);
  const label = (pod: any, value: number) =>
    lab.kube.patch(podPath(pod), { metadata: { labels: { turn: String(value) } } });
  let turn = 0;
  const churn = setInterval(() => label(others[++turn % others.length], turn).catch(() => {}), 1000 / CHURN_PER_SECOND);
  const query = `{ cluster { pod(namespace: "${probe.metadata.namespace}", name: "${probe.metadata.name}") { labels } } }`;
  const lagsMs: number[] = [];
  for (let value = 0; value < LAG_SAMPLES; value++) {
    await label(probe, value);
    const isShown = async () => (await twin.query(query)).cluster.pod.labels.turn === String(value);
    lagsMs.push(await millisecondsOf(() => until('the change', isShown)));
    await sleep(value % 37);
  }
  clearInterval(churn);
  report(`change to answer under ${CHURN_PER_SECOND} changes a second, median`, percentile(lagsMs, 0.5), 'ms');
  report('the same, 99th percentile', percentile(lagsMs, 0.99), 'ms');
  report('peak memory watching and serving', peakMegabytesIn((await twin.stop()).stderr), 'MB');
}

/** Puts the usual size's opening state on a real API server. */
export async function onUsualLab(work: (lab: Lab, cluster: SyntheticCluster, pods: any[]) => Promise<void>) {
  const cluster = new SyntheticCluster(300, 9000);
  const objects = [...cluster.opening()].map((line) => JSON.parse(line, withoutLimits).object);
  const lab = await startLab({ schedulerFlags: false, controllerFlags: false, apiServerFlags: API_SERVER_FLAGS });
  try {
    for (const areNamespaces of [true, false])
      await createAll(
        lab,
        objects.filter(({ kind }) => (kind === 'Namespace') === areNamespaces),
      );
    await work(
      lab,
      cluster,
      objects.filter(({ kind }) => kind === 'Pod'),
    );
  } finally {
    await lab.stop();
  }
}

/** Compares the twin with a real API server and with the real scheduler. */
export async function controlPlaneFigures(): Promise<void> {
  const imported = await serveImported('usual');
  const [twinNodeMs, twinPlacements] = [await nodeQueryMs(imported, 'usual'), await placementsPerSecond(imported)];
  await imported.stop();

  await onUsualLab(async (lab, cluster, pods) => {
    const listing = () =>
      lab.kube.get(`/api/v1/pods?resourceVersion=0&fieldSelector=spec.nodeName%3Dnode-${cluster.dice.below(300)}`);
    const listingMs = await medianOf(300, () => millisecondsOf(listing));
    report("a node's pods at a past time", twinNodeMs, 'ms', [
      'the API server listing them now, from its cache',
      listingMs,
    ]);
    const scheduled = await schedulerPodsPerSecond(
      lab,
      pods.filter((_, index) => index % 9 === 0).slice(0, PODS_TO_SCHEDULE),
    );
    report('`placement`, warm', twinPlacements, 'pods a second', ['kube-scheduler', scheduled]);
    await liveFigures(lab, pods);
  });
}
