import { hash } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { tokenFor } from '../../services/cli/client/token.js';
import { call, graphqlRequest } from '../support/http.js';
import { writeKubeconfig } from '../support/kubeconfig.js';
import { dataFolderOf, runTwin, scratchFolder, startTwin } from '../support/twin.js';

const folder = scratchFolder();
const data = await dataFolderOf('oom', 'anti-affinity-ignored');
const SERVE = ['serve', '--data', data, '--no-watch'];
const secretFile = join(folder, 'secret');
writeFileSync(secretFile, 'proxy-secret\n');

const digestOf = (token: string) => hash('sha256', token);
const bearer = (token: string) => ({ authorization: `Bearer ${token}` });
const proxied = (user: string, groups = '') => ({
  'x-twin-proxy-secret': 'proxy-secret',
  'x-forwarded-user': user,
  'x-forwarded-groups': groups,
});

describe('named tokens and a sign-in proxy', async () => {
  const callers = [
    { name: 'core', sha256: digestOf('core-token'), clusters: ['anti-affinity-ignored'], namespaces: ['core'] },
    { name: 'media', sha256: digestOf('media-token'), groups: ['media'], clusters: ['oom'], namespaces: 'all' },
    { name: 'logging', users: ['ada'], namespaces: ['logging'] },
    { name: 'prometheus', sha256: digestOf('scrape-token'), namespaces: 'all' },
  ];
  const accessLog = join(folder, 'access.log');
  const twin = await startTwin([...SERVE, '--proxy-secret-file', secretFile, '--access-log', accessLog], {
    env: { TWIN_TOKEN: 'old-token', TWIN_CALLERS: JSON.stringify(callers) },
  });
  const ask = (query: string, headers: object) => call(`${twin.url}/graphql`, graphqlRequest(query, headers));

  test.each<[object, unknown]>([
    [bearer('old-token'), { token: { 'anti-affinity-ignored': null, oom: null } }],
    [bearer('core-token'), { core: { 'anti-affinity-ignored': ['core'] } }],
    [bearer('media-token'), { media: { oom: null } }],
    [proxied('ada', 'staff, media'), { ada: { 'anti-affinity-ignored': ['logging'], oom: null } }],
    [proxied('bob', 'staff'), 403],
    [{ ...proxied('ada'), 'x-twin-proxy-secret': 'a-guess' }, 401],
    [{ 'x-forwarded-user': 'ada' }, 401],
    [bearer(digestOf('core-token')), 401],
    [{}, 401],
  ])('%j is %j', async (headers, expected) => {
    const { status, text } = await ask('{ viewer { name clusters { name namespaces } } }', headers);
    const { name, clusters } = JSON.parse(text).data?.viewer ?? {};
    const seen = clusters && Object.fromEntries(clusters.map((each: any) => [each.name, each.namespaces]));
    expect(status === 200 ? { [name]: seen } : status).toEqual(expected);
  });

  test('a cluster that is not granted is not named in an error', async () => {
    expect((await ask('{ cluster(name: "absent") { name } }', bearer('core-token'))).text).not.toContain('oom');
  });

  test('/metrics needs every cluster whole', async () => {
    const scrapes = ['core-token', 'media-token', 'scrape-token'].map((token) =>
      call(`${twin.url}/metrics`, { headers: bearer(token) }),
    );
    expect((await Promise.all(scrapes)).map(({ status }) => status)).toEqual([403, 403, 200]);
  });

  test.each([
    ['namespaces/core/pods', 200],
    ['pods', 200],
    ['namespaces/logging/pods', 403],
    ['nodes', 403],
  ])('the Kubernetes API answers %s with %s, and nothing of another namespace', async (path, expected) => {
    const { status, text } = await call(`${twin.url}/kube/anti-affinity-ignored/api/v1/${path}`, {
      headers: bearer('core-token'),
    });
    expect([status, /logging|search-infra|hidden~/.test(text), text.includes('mongo')]).toEqual([
      expected,
      false,
      expected === 200,
    ]);
  });

  test("the command line sends the kubeconfig's token only when asked to, and never in the clear", async () => {
    const KUBECONFIG = writeKubeconfig(
      join(folder, 'kubeconfig'),
      'prod',
      { server: twin.url },
      { token: 'core-token' },
    );
    const run = (server: string, ...more: string[]) =>
      runTwin(['query', '{ viewer { name } }', '--server', server, ...more], { env: { KUBECONFIG } });
    expect(await run(twin.url)).toMatchObject({ status: 1, stderr: expect.stringContaining('--kube-token') });
    expect((await run(twin.url, '--kube-token')).stdout).toContain('"core"');
    await expect(tokenFor('http://twin.example.com', { kubeToken: true })).rejects.toThrow(/only over HTTPS/);
  });

  test('the access log has the caller, the door and the question, and no token or manifest', async () => {
    await call(`${twin.url}/kube/oom/api/v1/pods?access_token=old-token`, { headers: bearer('media-token') });
    await ask('{ cluster { placement(manifest: {password: "hunter2"}) { best } } }', bearer('core-token'));
    const text = readFileSync(accessLog, 'utf8');
    expect(
      text
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line)),
    ).toEqual(
      expect.arrayContaining([
        expect.objectContaining({
          caller: 'ada',
          door: 'graphql',
          asked: expect.stringContaining('viewer'),
          outcome: 'OK',
        }),
        expect.objectContaining({
          caller: 'core',
          door: 'kube',
          asked: expect.stringContaining('logging/pods'),
          outcome: '403',
        }),
        expect.objectContaining({ caller: 'core', door: 'metrics', outcome: 'FORBIDDEN' }),
        expect.objectContaining({ door: 'graphql', outcome: 'UNAUTHENTICATED' }),
      ]),
    );
    expect(text).not.toMatch(/-token|proxy-secret|hunter2/);
  });
});

test.each<[string[], object | undefined, RegExp]>([
  [['--kube-auth'], undefined, /watches none/],
  [['--no-auth'], { sha256: digestOf('a'), namespaces: 'all' }, /lets anyone read everything/],
  [[], { sha256: digestOf('a') }, /namespaces: Expected a list of namespaces, or "all"/],
  [[], { sha256: 'hunter2', namespaces: 'all' }, /never the token/],
  [[], { users: ['ada'], namespaces: 'all' }, /--proxy-secret-file/],
])('%j with the caller %j does not start', async (flags, caller, message) => {
  const env = { TWIN_CALLERS: caller ? JSON.stringify([{ name: 'a', ...caller }]) : '' };
  const { status, stderr } = await runTwin([...SERVE, '--port', '0', ...flags], { env });
  expect([status, stderr, stderr.includes('hunter2')]).toEqual([2, expect.stringMatching(message), false]);
});
