import { execFile, execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { CoreV1Api, KubeConfig, makeInformer } from '@kubernetes/client-node';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { type Lab, startLab, until } from '../support/lab/index.js';
import { condaProgram, kubernetesProgram } from '../support/lab/programs.js';
import { programOnPath } from '../support/programs.js';
import { cleanUp, runTwin, type Server, scratchFolder, startTwin, TWIN_MAIN } from '../support/twin.js';

const EVERY_KIND = fileURLToPath(new URL('../data/every-kind.yaml', import.meta.url));
/** The twin keeps leases only as notes, and of Secrets only the metadata. The other two are second names. */
const NOT_KEPT = ['leases.coordination.k8s.io', 'secrets', 'componentstatuses', 'events.events.k8s.io'];
const QUESTIONS = [
  'get KINDS -A',
  'get KINDS -A -o wide',
  'get KINDS -A -o yaml',
  'get all -n shop --show-labels',
  'get pods,events,clusterroles -A --chunk-size=3',
  'get pods -A -l app=web --chunk-size=1 -o name',
  'get pods -n shop -l app!=web,!tier --sort-by=.metadata.uid',
  'get pods -A --field-selector=spec.nodeName=node-1,status.phase!=Failed',
  'get events -n shop --field-selector=involvedObject.kind=Pod,reason=Scheduled',
  'get pods -n shop -o jsonpath={.items[*].spec.nodeName}',
  'get wd/blue deploy/web -n shop -o json',
  'get wd blue -n shop -o wide',
  'describe DESCRIBED -n shop',
  'describe nodes',
  'events -n shop',
  'events -n shop --for deploy/web',
  'rollout history deploy/web -n shop',
  'rollout history deploy/web -n shop --revision=1',
  'rollout history sts/db -n shop',
  'rollout history ds/agent -n shop',
  'rollout status deploy/web -n shop',
];

let lab: Lab;
let twin: Server;
let kinds: string[];
let past: { sequence: number; kubeconfig: string };
const printedThen = new Map<string, string>();

async function kubectl(kubeconfig: string, question: string) {
  const described = kinds.filter((kind) => !/^(nodes|events|clusterrole|apiservices|flowschemas)/.test(kind));
  const words = question.replace('KINDS', kinds.join()).replace('DESCRIBED', described.join()).split(' ');
  const own = [`--kubeconfig=${kubeconfig}`, `--cache-dir=${kubeconfig}.cache`];
  return (await promisify(execFile)(kubernetesProgram('kubectl'), [...own, ...words], { maxBuffer: 2 ** 28 })).stdout;
}

/** Ages move with the clock, and widths with them. The twin keeps neither `managedFields` nor a node's lease. */
const comparable = (printed: string) =>
  printed
    .replace(/(?<![\w:.-])\d+(m\d+s|[sm])(?=[\s)]|$)(?<!(?:cpu|memory):?\s+\w+)/g, 'AGE')
    .replaceAll('<invalid>', 'AGE')
    .replace(/^( +)Managed Fields:\n(\1 .*\n)*/gm, '')
    .replace(/^Lease:.*\n( .*\n)*/gm, '')
    .replace(/ +/g, ' ')
    .replace(/-{3,}/g, '---');

async function kubeconfigFor(...words: string[]) {
  const path = join(scratchFolder(), 'kubeconfig');
  writeFileSync(path, (await runTwin(['kubeconfig', '--server', twin.url, ...words])).stdout);
  return path;
}

async function furnish() {
  for (const name of ['node-1', 'node-2'])
    await lab.nodes.add(name, { labels: { 'node-role.kubernetes.io/worker': '' } });
  for (const name of ['shop', 'shop-2']) await lab.namespace(name);
  await lab.workload('deployments', 'shop', 'web', 3);
  await lab.workload('statefulsets', 'shop', 'db', 1);
  await lab.workload('daemonsets', 'shop', 'agent', undefined);
  await lab.pod('shop-2', 'web');
  await lab.kubectl('create', '-n', 'shop', '--validate=false', '-f', EVERY_KIND);
  const request = execFileSync(
    'openssl',
    ['req', '-new', '-newkey', 'ed25519', '-nodes', '-keyout', join(lab.dir, 'key'), '-subj', '/CN=a'],
    { stdio: 'pipe' },
  );
  await lab.kube.post('/apis/certificates.k8s.io/v1/certificatesigningrequests', {
    metadata: { name: 'a' },
    spec: {
      request: request.toString('base64'),
      signerName: 'example.com/a',
      usages: ['client auth'],
      expirationSeconds: 36_000,
    },
  });
  await lab.exists('/apis/example.com/v1/widgets');
  await lab.kube.post('/apis/example.com/v1/namespaces/shop/widgets', {
    apiVersion: 'example.com/v1',
    kind: 'Widget',
    metadata: { name: 'blue', labels: { 'example.com/team': 'paint' } },
    spec: { size: 3, tags: ['a', 'b'] },
    status: {
      conditions: [
        { type: 'Synced', status: 'True' },
        { type: 'Ready', status: 'False' },
      ],
    },
  });
  await lab.settled('shop', 'web', 3);
  await lab.kubectl('set', 'image', '-n', 'shop', 'deploy/web', 'web=registry.example/web:2');
  await lab.kubectl('rollout', 'status', '-n', 'shop', 'deploy/web');
  for (const [app, count] of Object.entries({ db: 1, agent: 2 })) await lab.settled('shop', app, count);
  await lab.kubectl('cordon', 'node-2');
  await lab.controlPlane.stopControllers();
  lab.nodes.close();
  const lastState = { terminated: { exitCode: 1, finishedAt: new Date().toISOString() } };
  const crashing = {
    name: 'web',
    image: 'a',
    imageID: '',
    ready: false,
    restartCount: 4,
    lastState,
    state: { waiting: { reason: 'CrashLoopBackOff' } },
  };
  await lab.kube.patch('/api/v1/namespaces/shop-2/pods/web/status', { status: { containerStatuses: [crashing] } });
}

beforeAll(async () => {
  lab = await startLab();
  await furnish();
  kinds = (await lab.kubectl('api-resources', '--verbs=list', '-o', 'name'))
    .trim()
    .split('\n')
    .filter((kind) => !NOT_KEPT.includes(kind));
  const everything = [`--kinds=*,${kinds.join()}`, `--keep-literals-of=${kinds.join()}`];
  twin = await startTwin(['serve', '--data', scratchFolder(), '--kubeconfig', lab.kubeconfig, ...everything]);
  const served = async () => (await fetch(`${twin.url}/kube/lab/kinds/${kinds.join()}`)).json();
  await vi.waitFor(async () => expect(await served()).toEqual(kinds.map(() => expect.anything())), {
    timeout: 60_000,
    interval: 300,
  });
  await until('the twin to be ready', async () => (await fetch(`${twin.url}/readyz`)).ok);
  for (const question of QUESTIONS) printedThen.set(question, await kubectl(lab.kubeconfig, question));
  const { sequence } = (await twin.query('{ cluster { sequence } }')).cluster;
  past = { sequence, kubeconfig: await kubeconfigFor('--at', String(sequence)) };

  await lab.kubectl(
    'delete',
    '-n',
    'shop',
    'pods,events,widgets,deployments,services',
    '--all',
    '--force',
    '--wait=false',
  );
  await lab.kubectl('delete', 'node', 'node-2');
  await until(
    'the twin to see that',
    async () => (await twin.query('{ cluster { nodes { totalCount } } }')).cluster.nodes.totalCount === 1,
  );
});

afterAll(async () => {
  cleanUp();
  await lab?.stop();
});

test('the lab held an object of every kind', () => {
  const listed = printedThen.get('get KINDS -A -o yaml')!.match(/^ {2}kind: \w+$/gm);
  expect(new Set(listed).size).toBe(kinds.length);
});

test.each(QUESTIONS)('kubectl %s prints for the past what it printed then', async (question) => {
  expect(printedThen.get(question)).not.toBe('');
  expect(comparable(await kubectl(past.kubeconfig, question))).toBe(comparable(printedThen.get(question)!));
});

test('twin get prints the columns that the API server did', async () => {
  const { stdout } = await runTwin([
    'get',
    'wd',
    '-n',
    'shop',
    '-o',
    'wide',
    '--server',
    twin.url,
    '--at',
    String(past.sequence),
  ]);
  expect(comparable(stdout)).toBe(comparable(printedThen.get('get wd blue -n shop -o wide')!));
});

test('kubectl is told what it may do, and why it may not', async () => {
  expect(await kubectl(past.kubeconfig, 'auth can-i list widgets -n shop')).toBe('yes\n');
  await expect(kubectl(past.kubeconfig, 'auth can-i delete pods')).rejects.toMatchObject({
    stdout: expect.stringMatching(/^no .*read-only/),
  });
  await expect(kubectl(past.kubeconfig, 'delete pod db-0 -n shop')).rejects.toThrow(/read-only record/);
  await expect(kubectl(past.kubeconfig, 'logs db-0 -n shop')).rejects.toThrow(/does not record logs/);
  await expect(kubectl(past.kubeconfig, 'exec db-0 -n shop -- ls')).rejects.toThrow(/nothing to run a command in/);
});

test("client-node's informer follows the newest position, into and out of its selector", async () => {
  const config = new KubeConfig();
  config.loadFromFile(await kubeconfigFor());
  const list = () =>
    config.makeApiClient(CoreV1Api).listNamespacedPod({ namespace: 'shop-2', labelSelector: 'app=web' });
  const informer = makeInformer(config, '/api/v1/namespaces/shop-2/pods', list, 'app=web');
  const told: string[] = [];
  for (const verb of ['add', 'update', 'delete'] as const)
    informer.on(verb, (pod) => told.push(`${verb} ${pod.metadata?.name}`));
  await informer.start();
  const label = (labels: object) => lab.kube.patch('/api/v1/namespaces/shop-2/pods/other', { metadata: { labels } });
  await lab.pod('shop-2', 'other');
  await label({ app: 'web' });
  await label({ colour: 'red' });
  await label({ app: 'other' });
  await lab.kube.delete('/api/v1/namespaces/shop-2/pods/web', { gracePeriodSeconds: 0 });
  await until('the deletion', () => told.includes('delete web'));
  await informer.stop();
  expect(told.filter((event) => event !== 'update web')).toEqual([
    'add web',
    'add other',
    'update other',
    'delete other',
    'delete web',
  ]);
});

test('k9s lists the pods and nodes of the past, and describes one', async () => {
  const home = scratchFolder();
  const k9s = condaProgram('k9s', { variable: 'K9S_BIN', prefix: 'k9s', packages: 'k9s' });
  // It would otherwise look for a newer release of itself.
  writeFileSync(join(home, 'config.yaml'), 'k9s:\n  skipLatestRevCheck: true\n');
  const env = {
    PATH: process.env.PATH,
    HOME: home,
    TMPDIR: home,
    K9S_CONFIG_DIR: home,
    K9S_LOGS_DIR: home,
    LANG: 'C.UTF-8',
  };
  const tmux = (...words: string[]) =>
    execFileSync(programOnPath(['tmux'], 'tmux'), ['-S', join(home, 'tmux'), ...words], { env, encoding: 'utf8' });
  const shows = (pattern: RegExp) =>
    expect.poll(() => tmux('capture-pane', '-p'), { timeout: 90_000, interval: 300 }).toMatch(pattern);
  const shell = [process.execPath, TWIN_MAIN, 'shell', '--server', twin.url, '--at', String(past.sequence)];
  tmux('new-session', '-d', '-x', '200', '-y', '60', ...shell, '--', k9s, '--splashless', '-n', 'shop');
  try {
    await shows(/db-0 .*1\/1 +Running/);
    tmux('send-keys', ':');
    await shows(/🐶>|🐩>|> +│/);
    tmux('send-keys', 'nodes', 'Enter');
    await shows(/node-2 +Ready,SchedulingDisabled/);
    tmux('send-keys', 'd');
    await shows(/Describe\(node-1\)[\s\S]*Roles: +worker/);
  } finally {
    tmux('kill-server');
  }
});
