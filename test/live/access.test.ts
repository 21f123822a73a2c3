import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { MARK, marksIn } from '../access/support.js';
import { launchChromium } from '../support/browser.js';
import { call, graphqlRequest, open } from '../support/http.js';
import { type Lab, podTemplate, startLab, until } from '../support/lab/index.js';
import { walkOf } from '../support/schema-walk.js';
import { cleanUp, type Server, scratchFolder, startTwin } from '../support/twin.js';

const NEIGHBOUR = `${MARK}-ns`;
const DIAGNOSIS = `{ cluster { diagnosis(kind: "deploy", namespace: "shop", name: "web") {
  verdict summary chain { summary subject { kind } } } evictionCascades { items { id summary } } } }`;

let lab: Lab;
let twin: Server;
let headers: { authorization: string };

const ask = async (query: string, as = headers) => call(`${twin.url}/graphql`, graphqlRequest(query, as));
const kube = (path: string, accept = 'application/json') =>
  call(`${twin.url}/kube/lab${path}`, { headers: { ...headers, accept } });

async function viewerIn(namespace: string, name: string) {
  await lab.kubectl('create', 'serviceaccount', name, '-n', namespace);
  await lab.kubectl(
    'create',
    'rolebinding',
    name,
    '--clusterrole=view',
    `--serviceaccount=${namespace}:${name}`,
    '-n',
    namespace,
  );
  return { authorization: `Bearer ${(await lab.kubectl('create', 'token', name, '-n', namespace)).trim()}` };
}

/** The real scheduler preempts both replicas of shop/web for the neighbour, and their replacements find no room. */
beforeAll(async () => {
  lab = await startLab();
  await lab.nodes.add('shared', { memory: '4Gi' });
  await Promise.all(['shop', NEIGHBOUR].map((name) => lab.namespace(name)));
  headers = await viewerIn('shop', 'team');
  await lab.kubectl('create', 'priorityclass', `${MARK}-class`, '--value=1000');
  await lab.kubectl('create', 'clusterrolebinding', `${MARK}-binding`, '--clusterrole=view', `--user=${MARK}-user`);
  await lab.workload('deployments', 'shop', 'web', 2, { memory: '1536Mi' });
  await lab.settled('shop', 'web', 2);
  const words = ['serve', '--kubeconfig', lab.kubeconfig, '--data', join(scratchFolder(), 'data'), '--kube-auth'];
  twin = await startTwin(words, { env: { TWIN_TOKEN: 'operator' } });
  await until('readiness', async () => (await fetch(`${twin.url}/readyz`)).ok);
  await lab.workload('deployments', NEIGHBOUR, `${MARK}-bully`, 1, {
    memory: '3584Mi',
    priorityClassName: `${MARK}-class`,
  });
  await lab.service(NEIGHBOUR, `${MARK}-bully`);
  await lab.settled(NEIGHBOUR, `${MARK}-bully`, 1);
  await until('the cascade', async () => {
    const { diagnosis, evictionCascades } = (await twin.query(DIAGNOSIS)).cluster;
    return (
      /Insufficient memory/.test(JSON.stringify(diagnosis)) && /2 pods.*bully/.test(evictionCascades.items[0]?.summary)
    );
  });
}, 300_000);

afterAll(async () => {
  cleanUp();
  await lab?.stop();
});

test("the team's own diagnosis is right, and blames a pod of another namespace", async () => {
  const { diagnosis, evictionCascades } = JSON.parse((await ask(DIAGNOSIS)).text).data.cluster;
  expect(diagnosis.verdict).toBe((await twin.query(DIAGNOSIS)).cluster.diagnosis.verdict);
  expect(JSON.stringify(diagnosis.chain)).toContain('Insufficient memory');
  expect(evictionCascades.items[0].summary).toMatch(/Preemption on shared evicted 2 pods.*a pod of another namespace/);
});

test('no field of the schema shows a marked name', async () => {
  const { findings, evictionCascades } = JSON.parse(
    (await ask('{ cluster { findings(since: {sequence: 1}) { items { id } } evictionCascades { items { id } } } }'))
      .text,
  ).data.cluster;
  const { queries, subscriptions } = walkOf({
    ...{ namespace: 'shop', workload: 'web', node: 'shared', pod: (await lab.pods('shop'))[0].metadata.name },
    ...{ findingId: findings.items[0]?.id, cascadeId: evictionCascades.items[0].id },
  });
  for (const query of queries) {
    const { status, text } = await ask(query);
    expect([status, marksIn(text), /"INTERNAL"|"BAD_REQUEST"/.test(text)], query.slice(0, 120)).toEqual([
      200,
      [],
      false,
    ]);
  }
  for (const query of subscriptions) {
    let told = '';
    for await (const piece of await open(`${twin.url}/graphql`, graphqlRequest(query, headers))) {
      told += piece;
      if (/Preempted|EVICTION_CASCADE|OUTAGE/.test(told) && !query.includes('replay')) break;
    }
    expect([marksIn(told), told.includes('"data"')], query.slice(0, 120)).toEqual([[], true]);
  }
});

test('no route does, and the Kubernetes API serves what the cluster would', async () => {
  const { groups } = JSON.parse((await kube('/apis')).text);
  const served: Record<string, number | undefined> = {};
  for (const root of ['/api/v1', ...groups.map((group: any) => `/apis/${group.preferredVersion.groupVersion}`)])
    for (const { name, namespaced, verbs } of JSON.parse((await kube(root)).text).resources) {
      if (!verbs.includes('list')) continue;
      const own = `${root}${namespaced ? '/namespaces/shop' : ''}/${name}`;
      const answers = await Promise.all([
        kube(own),
        kube(`${root}/${name}`),
        kube(`${root}/${name}`, 'application/json;as=Table;v=v1;g=meta.k8s.io'),
      ]);
      expect(marksIn(JSON.stringify(answers)), name).toEqual([]);
      served[own] = answers[0].status;
    }
  const { server, ca } = lab.controlPlane.endpoint;
  const real = async (path: string) => [path, (await call(server + path, { ca, headers })).status];
  // A team may list its own namespaces, as the cluster lets it get them.
  const expected = {
    ...Object.fromEntries(await Promise.all(Object.keys(served).map(real))),
    '/api/v1/namespaces': 200,
  };
  expect(served).toEqual(expected);
  expect(served).toMatchObject({ '/api/v1/nodes': 403, '/api/v1/namespaces/shop/events': 200 });

  const paths = [
    '/',
    '/healthz',
    '/readyz',
    '/metrics',
    '/audit/lab',
    '/kube',
    '/kube/absent/api',
    '/kube/lab/kinds/absent',
  ];
  const watches = ['pods', 'events', 'namespaces'].map(
    (plural) => `/kube/lab/api/v1/${plural}?watch=1&timeoutSeconds=1`,
  );
  for (const path of [
    ...paths,
    ...watches,
    `/kube/lab/api/v1/namespaces/${NEIGHBOUR}/pods`,
    `/kube/lab/api/v1/namespaces/${NEIGHBOUR}`,
  ])
    expect(marksIn(JSON.stringify(await call(twin.url + path, { headers }))), path).toEqual([]);
});

test('no tool does', async () => {
  const client = new Client({ name: 'test', version: '1' });
  await client.connect(new StreamableHTTPClientTransport(new URL(`${twin.url}/mcp`), { requestInit: { headers } }));
  const greedy = { kind: 'Pod', apiVersion: 'v1', ...podTemplate('greedy', { memory: '3Gi', priority: 9999 }) };
  const calls: Record<string, object[]> = {
    diagnose: [
      { kind: 'deploy', namespace: 'shop', name: 'web' },
      { kind: 'node', name: 'shared' },
      { kind: 'pod', name: 'bully' },
    ],
    get: ['pods', 'events', 'namespaces', 'priorityclasses'].map((kind) => ({ kind })),
    spread: [{ namespace: 'shop', workload: 'web' }],
    what_if: [{ steps: [{ apply: { ...greedy, metadata: { name: 'greedy', namespace: 'shop' } } }] }],
    plan: [{ goal: 'drain', nodes: ['shared'] }],
  };
  let told = '';
  for (const { name } of (await client.listTools()).tools)
    for (const given of calls[name] ?? [{}])
      told += JSON.stringify(await client.callTool({ name, arguments: { ...given } }));
  await client.close();
  expect([marksIn(told), told.includes('a pod of another namespace'), told.includes('Input validation')]).toEqual([
    [],
    true,
    false,
  ]);
});

test('GraphiQL keeps no token in localStorage', async ({ onTestFinished }) => {
  const browser = await launchChromium();
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  await page.goto(`${twin.url}/healthz`);
  await page.evaluate("localStorage.setItem('graphiql:headers', 'Bearer earlier')");
  await page.goto(`${twin.url}/graphql`);
  await page.getByRole('button', { name: 'Headers', exact: true }).click();
  await page.locator('.graphiql-editor-tool .graphiql-editor:not(.hidden) .view-lines').click();
  await page.keyboard.insertText(JSON.stringify(headers));
  const isAnswered = async () => {
    await page.locator('.graphiql-execute-button').click();
    return (await page.locator('.result-window').innerText()).includes('"lab"');
  };
  await until('an answer', isAnswered);
  await page.goto(`${twin.url}/healthz`);
  expect(await page.evaluate('JSON.stringify(localStorage)')).not.toContain('Bearer');
});

test('taking the binding away ends the access, a subscription and a watch', async () => {
  const subscription = await open(
    `${twin.url}/graphql`,
    graphqlRequest('subscription { changes { sequence } }', headers),
  );
  const watch = await open(`${twin.url}/kube/lab/api/v1/namespaces/shop/pods?watch=1`, { headers });
  await lab.kubectl('delete', 'rolebinding', 'team', '-n', 'shop');
  const [told] = await Promise.all([text(subscription), text(watch).catch(() => 'cut')]);
  expect([told.includes('FORBIDDEN'), (await ask('{ now }')).status]).toEqual([true, 403]);
}, 60_000);
