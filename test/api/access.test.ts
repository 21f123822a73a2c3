import { readdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { generate } from 'selfsigned';
import { describe, expect, test } from 'vitest';
import { isAuthorized, objectionTo } from '../../services/api/server/access.js';
import { httpOptionsOf } from '../../services/cli/launch/listening.js';
import { call, graphqlRequest, open } from '../support/http.js';
import { dataFolderOf, runTwin, scratchFolder, startTwin } from '../support/twin.js';
import { until } from '../support/waiting.js';

const TOKEN = 'hunter2-correct-horse';
const NAMES = '{ clusters { name } }';
const CHANGES = 'subscription { changes { sequence } }';
const data = await dataFolderOf('oom');
const SERVE = ['serve', '--data', data, '--no-watch'];

describe('on loopback, with no set-up', async () => {
  const twin = await startTwin([...SERVE, '--allow-host', 'twin.example.com', '--max-subscriptions', '2']);
  const endpoint = `${twin.url}/graphql`;
  const { port, hostname } = new URL(twin.url);

  test('it listens on loopback only', () => expect(hostname).toBe('127.0.0.1'));

  test.each<[object, number]>([
    [{}, 200],
    [{ host: 'localhost:8080' }, 200],
    [{ host: `[::1]:${port}` }, 200],
    [{ origin: twin.url }, 200],
    [{ host: 'twin.example.com', origin: 'https://twin.example.com' }, 200],
    [{ host: 'rebound.example' }, 403],
    [{ host: 'localhost.rebound.example' }, 403],
    [{ host: '127.0.0.1.rebound.example' }, 403],
    [{ host: 'rebound.example', origin: 'http://rebound.example', 'sec-fetch-site': 'same-origin' }, 403],
    [{ origin: 'https://elsewhere.example' }, 403],
    [{ origin: 'http://127.0.0.1:1' }, 403],
    [{ origin: 'null' }, 403],
    [{ 'sec-fetch-site': 'cross-site', 'sec-fetch-mode': 'no-cors' }, 403],
  ])('%j gets %i, and no CORS header', async (headers, status) => {
    const response = await call(endpoint, graphqlRequest(NAMES, headers));
    expect([response.status, response.text.includes('"oom"')]).toEqual([status, status === 200]);
    expect(Object.keys(response.headers).filter((name) => name.startsWith('access-control'))).toEqual([]);
  });

  test.each(['/', '/metrics', '/readyz', '/graphql?query=subscription{changes{sequence}}'])(
    '%s refuses a foreign Host',
    async (path) => {
      expect((await call(twin.url + path, { headers: { host: 'rebound.example' } })).status).toBe(403);
    },
  );

  test('a link from another site, as in an alert, may be followed', async () => {
    const headers = { 'sec-fetch-site': 'cross-site', 'sec-fetch-mode': 'navigate' };
    expect((await call(`${twin.url}/healthz`, { headers })).status).toBe(200);
  });

  test.each(['/../package.json', '/..%2fcli/main.js', '/assets/../../cli/main.js', '/health'])(
    '%s is not found',
    async (path) => {
      expect((await call(twin.url, { path })).status).toBe(404);
    },
  );

  test('a body over the limit is refused, with or without a stated length', async () => {
    const large = graphqlRequest(`${NAMES}#${'x'.repeat(1_100_000)}`);
    const chunked = { ...large, headers: { ...large.headers, 'transfer-encoding': 'chunked' } };
    for (const request of [large, chunked]) expect((await call(endpoint, request)).status).toBe(413);
  });

  test.each([
    '{',
    '[]',
    '{"query": 1}',
    '{}',
    `{"query":"{now}","variables":{"a":${'['.repeat(1e5)}${']'.repeat(1e5)}}}`,
  ])('a malformed body gets an error, and the twin goes on (%#)', async (body) => {
    const response = await call(endpoint, { ...graphqlRequest(''), body });
    expect(response.status).toBeLessThan(500);
    expect(JSON.parse(response.text).errors).toHaveLength(1);
    expect(await twin.query(NAMES)).toEqual({ clusters: [{ name: 'oom' }] });
  });

  test('a subscription is sent as events to a client that takes anything, and explained to one that takes only JSON', async () => {
    const replay = 'subscription { replay(from: {sequence: 1}, to: {sequence: 1}) { change { sequence } } }';
    expect((await call(endpoint, graphqlRequest(replay, { accept: '*/*' }))).text).toMatch(
      /event: next\ndata: .*"sequence":1.*event: complete/s,
    );
    expect((await call(endpoint, graphqlRequest(replay, { accept: 'application/json' }))).text).toContain(
      'Accept: text/event-stream',
    );
  });

  test('subscriptions over the limit are refused until one closes', async () => {
    const held = [await open(endpoint, graphqlRequest(CHANGES)), await open(endpoint, graphqlRequest(CHANGES))];
    expect(await call(endpoint, graphqlRequest(CHANGES))).toMatchObject({
      status: 503,
      text: expect.stringContaining('limit of 2'),
    });
    held.pop()!.destroy();
    await until('a free place', async () => {
      const response = await open(endpoint, graphqlRequest(CHANGES));
      held.push(response);
      return response.statusCode === 200;
    });
    for (const response of held) response.destroy();
  });

  test('GraphiQL is one page that may reach no other host', async () => {
    const { text, headers } = await call(endpoint, { headers: { accept: 'text/html' } });
    expect(text).toContain('renderYogaGraphiQL');
    expect(text.slice(0, text.indexOf('<style>'))).not.toMatch(/(src|href)="https?:/);
    expect(headers['content-security-policy']).toMatch(/default-src 'none'; connect-src 'self'/);
  });
});

describe('with a token and TLS', async () => {
  const folder = scratchFolder();
  const names = [{ name: 'subjectAltName', altNames: [{ type: 7, ip: '127.0.0.1' }] }];
  const pems = await generate([{ name: 'commonName', value: 'twin' }], {
    extensions: names,
    algorithm: 'sha256',
  } as any);
  const [cert, key, tokenFile] = Object.entries({
    cert: pems.cert,
    key: pems.private,
    token: `\ufeff${TOKEN}\r\n`,
  }).map(([name, text]) => {
    writeFileSync(join(folder, name), text);
    return join(folder, name);
  }) as [string, string, string];
  const twin = await startTwin([
    ...SERVE,
    '--token-file',
    tokenFile,
    '--tls-cert',
    cert,
    '--tls-key',
    key,
    '--log-level',
    'debug',
  ]);
  const statusOf = async (path: string, options: object = {}) =>
    (await call(twin.url + path, { ...options, ca: pems.cert })).status;
  const bearer = { authorization: `Bearer ${TOKEN}` };

  test('queries, subscriptions and metrics need it; probes do not', async () => {
    for (const headers of [
      {},
      { authorization: 'Bearer wrong' },
      { authorization: TOKEN },
      { authorization: `Bearer ${TOKEN}x` },
    ]) {
      expect(await statusOf('/graphql', graphqlRequest(NAMES, headers))).toBe(401);
      expect(await statusOf('/graphql', graphqlRequest(CHANGES, headers))).toBe(401);
      expect(await statusOf('/metrics', { headers })).toBe(401);
    }
    expect(await statusOf(`/graphql?query={now}&token=${TOKEN}`)).toBe(401);
    expect(await statusOf('/graphql', graphqlRequest(NAMES, bearer))).toBe(200);
    expect(await statusOf('/metrics', { headers: bearer })).toBe(200);
    expect([await statusOf('/healthz'), await statusOf('/readyz')]).toEqual([200, 200]);
  });

  test('the command line reaches it, and says what is missing when it cannot', async () => {
    const get = ['get', 'clusters', '--server', twin.url];
    const env = { TWIN_TOKEN: TOKEN };
    expect(await runTwin([...get, '--server-ca', cert], { env })).toMatchObject({
      status: 0,
      stdout: expect.stringContaining('oom'),
    });
    expect(await runTwin(get, { env })).toMatchObject({ status: 1, stderr: expect.stringContaining('--server-ca') });
    expect(await runTwin([...get, '--server-ca', cert])).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('TWIN_TOKEN'),
    });
  });

  test('its output never holds the token', async () => {
    const { stdout, stderr, status } = await twin.stop();
    expect([status, stderr.includes('Answered a query'), (stdout + stderr).includes(TOKEN)]).toEqual([0, true, false]);
  });
});

describe('on any other address', () => {
  const options = { host: '0.0.0.0', port: 0, auth: true, allowHost: [], logLevel: 'silent' } as any;
  const rulesOf = (more: object) => httpOptionsOf({ ...options, ...more });

  test.each(['0.0.0.0', '::', '10.1.2.3', 'twin.example.com', '127.0.0.1.example.com'])(
    '%s needs a token or the opt-out',
    (host) => {
      expect(() => rulesOf({ host })).toThrow(/TWIN_TOKEN.*--no-auth/);
      expect(isAuthorized(rulesOf({ host, token: TOKEN }), {})).toBe(false);
      expect(isAuthorized(rulesOf({ host, auth: false }), {})).toBe(true);
    },
  );

  test('any Host passes, and a foreign Origin still does not', () => {
    const rules = rulesOf({ auth: false });
    expect(objectionTo(rules, { host: 'twin.corp', origin: 'https://twin.corp' })).toBeUndefined();
    expect(objectionTo(rules, { host: 'twin.corp', origin: 'https://elsewhere.example' })).toContain('Origin');
  });

  test('half a set-up is refused', () => {
    expect(() => rulesOf({ token: TOKEN, auth: false })).toThrow('contradict');
    expect(() => rulesOf({ token: TOKEN, tlsCert: 'x' })).toThrow('go together');
  });
});

test('the data folder is private to its owner', () => {
  const paths = [data, ...readdirSync(data, { recursive: true }).map((path) => join(data, String(path)))];
  expect(paths.length).toBeGreaterThan(3);
  expect(paths.filter((path) => statSync(path).mode & 0o077)).toEqual([]);
});
