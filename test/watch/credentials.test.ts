import { once } from 'node:events';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { delimiter, dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { ApiClient, type ClientOptions, findClusters, pathOf } from '../../services/ingester/index.js';
import { writeKubeconfig } from '../support/kubeconfig.js';
import { cleanUp, scratchFolder } from '../support/twin.js';

afterAll(cleanUp);

function fileWith(content: string | Buffer, path = join(scratchFolder(), 'file')) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content);
  return path;
}

const configOf = (name: string, server: string, user = '{}') => `
current-context: ${name}
contexts: [{name: ${name}, context: {cluster: main, user: me}}]
clusters: [{name: main, cluster: {server: "${server}", certificate-authority: certs/ca.crt}}]
users: [{name: me, user: ${user}}]
`;

describe('choosing a cluster', () => {
  const nowhere = () => ({ env: { HOME: scratchFolder() }, serviceAccountFolder: scratchFolder() });

  test('finds none where nothing is set up, or the kubeconfig is empty', async () => {
    const options = nowhere();
    expect(await findClusters(options)).toEqual([]);
    fileWith('clusters: null\ncurrent-context: ""\n', join(options.env.HOME, '.kube', 'config'));
    expect(await findClusters(options)).toEqual([]);
  });

  test('prefers the flag to KUBECONFIG, that to the home folder, and that to the service account', async () => {
    const { env, serviceAccountFolder } = nowhere();
    const nameWith = async (more: object, kubeconfig?: string) => {
      const inPod = { ...env, KUBERNETES_SERVICE_HOST: '::1', KUBERNETES_SERVICE_PORT: '6443', ...more };
      return (await findClusters({ env: inPod, serviceAccountFolder, kubeconfig }))[0];
    };
    const tokenFile = fileWith('token', join(serviceAccountFolder, 'token'));
    expect(await nameWith({})).toMatchObject({ name: 'in-cluster', server: 'https://[::1]:6443', user: { tokenFile } });
    fileWith(configOf('home', 'https://a.invalid'), join(env.HOME, '.kube', 'config'));
    expect(await nameWith({})).toMatchObject({ name: 'home' });
    const KUBECONFIG = fileWith(configOf('variable', 'https://a.invalid'));
    expect(await nameWith({ KUBECONFIG })).toMatchObject({ name: 'variable' });
    const flag = fileWith(configOf('flag', 'https://a.invalid'));
    expect(await nameWith({ KUBECONFIG }, flag)).toMatchObject({ name: 'flag' });
  });

  test('merges files as kubectl does: the first wins, missing ones are skipped, paths follow their file', async () => {
    const first = fileWith(configOf('one', 'https://first.invalid/rancher/', '{exec: {command: ./bin/login}}'));
    const second = fileWith(configOf('two', 'https://second.invalid'));
    const env = { KUBECONFIG: [join(scratchFolder(), 'missing'), first, '', second].join(delimiter) };
    const shared = {
      server: 'https://first.invalid/rancher',
      cluster: { 'certificate-authority': join(dirname(first), 'certs', 'ca.crt') },
      user: { exec: { command: join(dirname(first), 'bin', 'login') } },
    };
    expect(await findClusters({ env })).toMatchObject([{ name: 'one', ...shared }]);
    expect(await findClusters({ env, contexts: ['two', 'one', 'two'] })).toMatchObject([
      { name: 'two', ...shared },
      { name: 'one', ...shared },
    ]);
  });

  test('reads a file as PowerShell saves it', async () => {
    const saved = `\uFEFF${configOf('café', 'https://a.invalid').replaceAll('\n', '\r\n')}`;
    expect(await findClusters({ kubeconfig: fileWith(Buffer.from(saved, 'utf16le')) })).toMatchObject([
      { name: 'café' },
    ]);
  });

  test.each([
    [configOf('one', 'https://a.invalid'), ['two'], /no context "two".*Contexts: one/],
    [configOf('one', 'ftp://a.invalid:6443'), [], /needs a server such as/],
    [configOf('one', 'https://a.invalid').replace('name: me', 'name: you'), [], /names the user "me"/],
    ['contexts: [{name: one}]', [], /no current context.*--context.*Contexts: one/],
    ['kind: Pod', [], /is not a kubeconfig/],
    ['users:\n- token: "hunter2\n  x: [', [], /^(?!.*hunter2).*not valid YAML, at line/s],
  ])('names the fault in a kubeconfig (%#)', async (content, contexts, message) => {
    await expect(findClusters({ kubeconfig: fileWith(content), contexts })).rejects.toThrow(message);
  });
});

describe('the client', () => {
  const echo = createServer(async (request, response) => {
    const { method, url, headers } = request;
    if (url === '/full') return void response.writeHead(429, { 'retry-after': 7 }).end('{"message":"budget"}');
    if (url === '/portal') return void response.end('<html>Sign in</html>');
    response.setHeader('content-encoding', 'gzip');
    response.end(gzipSync(JSON.stringify({ method, url, headers, body: await text(request) })));
  });
  beforeAll(() => once(echo.listen(0, '127.0.0.1'), 'listening'));
  afterAll(() => void echo.close());

  async function clientOf(user: object, options?: ClientOptions, cluster = {}) {
    const server = `http://127.0.0.1:${(echo.address() as AddressInfo).port}`;
    const kubeconfig = writeKubeconfig(join(scratchFolder(), 'config'), 'echo', { server, ...cluster }, user);
    return new ApiClient((await findClusters({ kubeconfig }))[0]!, options);
  }
  const plugin = (script: string, more = {}) => ({
    exec: { command: process.execPath, args: ['-e', script], ...more },
  });

  test('writes as the caller, with names kept inside their path segment', async () => {
    const client = await clientOf({ token: 'abc', as: 'ada', 'as-groups': ['ops', 'dev'] });
    expect(
      await client.patch(pathOf({ kind: 'Deployment', namespace: 'shop', name: 'a/b?' }, 'scale'), { é: 1 }),
    ).toMatchObject({
      method: 'PATCH',
      url: '/apis/apps/v1/namespaces/shop/deployments/a%2Fb%3F/scale',
      body: '{"é":1}',
      headers: {
        authorization: 'Bearer abc',
        'content-type': 'application/merge-patch+json',
        'impersonate-user': 'ada',
        'impersonate-group': 'ops, dev',
      },
    });
  });

  test('tells a refusal from an answer that is not the API', async () => {
    const client = await clientOf({});
    const refusal = { status: 429, retryAfterMs: 7000, body: { message: 'budget' } };
    await expect(client.post('/full', {})).rejects.toMatchObject(refusal);
    await expect(client.get('/portal')).rejects.toThrow(/did not answer with JSON/);
  });

  test.each([
    ['once for many requests', undefined, 1],
    ['again when its token has expired', '2001-01-01T00:00:00Z', 3],
  ])('runs a plugin %s, with its environment', async (_, expirationTimestamp, runs) => {
    const tally = fileWith('');
    const script = `require('fs').appendFileSync(process.env.TALLY, 'x');
      const token = JSON.parse(process.env.KUBERNETES_EXEC_INFO).spec.cluster.server;
      console.log(JSON.stringify({ status: { token, ...${JSON.stringify({ expirationTimestamp })} } }));`;
    const client = await clientOf(plugin(script, { env: [{ name: 'TALLY', value: tally }], provideClusterInfo: true }));
    await Promise.all([client.get('/'), client.get('/'), client.get('/')]);
    expect(await client.get('/')).toMatchObject({ headers: { authorization: `Bearer ${client.server}` } });
    expect(readFileSync(tally, 'utf8')).toHaveLength(runs);
  });

  test.each([
    [plugin('console.error("run sso login"); process.exit(1)'), /plugin .* failed: run sso login/],
    [plugin('console.log("hunter2")'), /^(?!.*hunter2).*printed no ExecCredential/],
    [{ exec: { command: 'no-such-plugin', installHint: 'See the wiki.' } }, /is not installed: See the wiki/],
  ])('says why a plugin gave nothing (%#)', async (user, message) => {
    await expect((await clientOf(user)).get('/')).rejects.toThrow(message);
  });

  test('ends a plugin that hangs', async () => {
    const client = await clientOf(plugin('setInterval(() => {}, 1000)'), { pluginTimeoutMs: 200 });
    await expect(client.get('/')).rejects.toThrow(/did not finish in 0.2s/);
  });
});
