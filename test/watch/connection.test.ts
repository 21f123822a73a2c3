import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer as createHttpServer } from 'node:http';
import { createServer as createHttpsServer } from 'node:https';
import { type AddressInfo, connect, createServer, type Server, type Socket } from 'node:net';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import type { TLSSocket } from 'node:tls';
import { generate } from 'selfsigned';
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { ApiClient, findClusters } from '../../services/ingester/index.js';
import { writeKubeconfig } from '../support/kubeconfig.js';
import { cleanUp, scratchFolder } from '../support/twin.js';

type Pems = { cert: string; private: string };

const AUTHORITY = [{ name: 'basicConstraints', cA: true }];
const NAMES = [
  { type: 2, value: 'api.cluster.invalid' },
  { type: 7, ip: '127.0.0.1' },
  { type: 7, ip: '192.0.2.1' },
];

function issue(name: string, extensions: object[], by?: Pems): Promise<Pems> {
  const ca = by && { cert: by.cert, key: by.private };
  return generate([{ name: 'commonName', value: name }], { keyType: 'ec', algorithm: 'sha256', extensions, ca } as any);
}

const base64 = (text: string) => Buffer.from(text).toString('base64');
const servers: Server[] = [];
let root: Pems;
let intermediate: Pems;
let port: number;

async function listen(server: Server) {
  servers.push(server);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return (server.address() as AddressInfo).port;
}

beforeAll(async () => {
  root = await issue('root', AUTHORITY);
  intermediate = await issue('intermediate', AUTHORITY, root);
  const own = await issue('server', [{ name: 'subjectAltName', altNames: NAMES }], intermediate);
  const cert = `${own.cert}\n${intermediate.cert}`;
  const tls = { cert, key: own.private, ca: root.cert, requestCert: true, rejectUnauthorized: false };
  port = await listen(
    createHttpsServer(tls, ({ socket, headers }, response) => {
      const peer = socket as TLSSocket;
      response.end(JSON.stringify({ headers, user: peer.authorized && peer.getPeerCertificate().subject.CN }));
    }),
  );
});

afterAll(() => {
  for (const server of servers) server.close();
  cleanUp();
});

async function accessOf(cluster: object, user = {}, env = {}) {
  const entry = { server: `https://127.0.0.1:${port}`, 'certificate-authority-data': base64(root.cert), ...cluster };
  const kubeconfig = writeKubeconfig(join(scratchFolder(), 'config'), 'test', entry, user);
  return (await findClusters({ kubeconfig, env }))[0]!;
}

const ask = async (...args: Parameters<typeof accessOf>): Promise<any> =>
  new ApiClient(await accessOf(...args)).get('/');

describe('TLS', () => {
  test('trusts an intermediate that stands alone in the CA file, and no stranger', async () => {
    await ask({ 'certificate-authority-data': base64(intermediate.cert) });
    const stranger = { 'certificate-authority-data': base64((await issue('stranger', AUTHORITY)).cert) };
    await expect(ask(stranger)).rejects.toThrow(/cannot reach .*certificate/);
  });

  test("trusts the system's authorities where the kubeconfig names none", async () => {
    const cluster = { 'certificate-authority-data': undefined };
    await expect(ask(cluster)).rejects.toThrow(/certificate/);
    await ask({ ...cluster, 'insecure-skip-tls-verify': true });
    const bundle = join(scratchFolder(), 'bundle');
    writeFileSync(bundle, root.cert);
    vi.stubEnv('SSL_CERT_FILE', bundle);
    onTestFinished(() => void vi.unstubAllEnvs());
    await ask(cluster);
  });

  test('holds the certificate against tls-server-name, and takes a bare HOST:PORT for HTTPS', async () => {
    await ask({ server: `127.0.0.1:${port}`, 'tls-server-name': 'api.cluster.invalid' });
    await expect(ask({ 'tls-server-name': 'other.invalid' })).rejects.toThrow(/other\.invalid/);
  });

  test('shows a client certificate from the kubeconfig, from a plugin, or from files that rotate', async () => {
    const [ada, bob] = [await issue('ada', [], root), await issue('bob', [], root)];
    const inline = { 'client-certificate-data': base64(ada.cert), 'client-key-data': base64(ada.private) };
    expect(await ask({}, { ...inline, exec: { command: 'not-run' } })).toMatchObject({ user: 'ada' });
    await expect(ask({}, { ...inline, 'client-key-data': base64(bob.private) })).rejects.toThrow(/key cannot be used/);
    const output = JSON.stringify({ status: { clientCertificateData: bob.cert, clientKeyData: bob.private } });
    const exec = { command: process.execPath, args: ['-p', 'process.argv[1]', output] };
    expect(await ask({}, { exec })).toMatchObject({ user: 'bob' });

    const file = join(scratchFolder(), 'both.pem');
    const client = new ApiClient(await accessOf({}, { 'client-certificate': file, 'client-key': file }));
    for (const [user, pems] of Object.entries({ ada, bob })) {
      writeFileSync(file, `${pems.cert}\n${pems.private}`);
      expect(await client.get('/')).toMatchObject({ user });
    }
  });

  test('in a pod, follows the token and the CA as they rotate, and takes no proxy', async () => {
    const serviceAccountFolder = scratchFolder();
    const mount = (token: string, ca: string) => {
      writeFileSync(join(serviceAccountFolder, 'token'), token);
      writeFileSync(join(serviceAccountFolder, 'ca.crt'), ca);
    };
    const inPod = async (KUBERNETES_SERVICE_HOST: string) => {
      const service = { KUBERNETES_SERVICE_HOST, KUBERNETES_SERVICE_PORT: String(port) };
      const env = { ...service, HOME: scratchFolder(), HTTPS_PROXY: 'http://proxy.invalid' };
      return (await findClusters({ env, serviceAccountFolder }))[0]!;
    };
    mount('first', (await issue('retired', AUTHORITY)).cert);
    expect((await inPod('192.0.2.1')).proxy).toBeUndefined();
    const client = new ApiClient(await inPod('127.0.0.1'));
    await expect(client.get('/')).rejects.toThrow(/certificate/);
    mount('second\n', root.cert);
    expect(await client.get('/')).toMatchObject({ headers: { authorization: 'Bearer second' } });
  });
});

test('sends a password, an OIDC token, and every part of an impersonation', async () => {
  const as = { as: 'zoë', 'as-uid': '7', 'as-user-extra': { 'acme.com/team': ['a', 'b'] } };
  const { headers } = await ask({}, { username: 'ada', password: 'x', ...as });
  expect(Buffer.from(headers['impersonate-user'], 'latin1').toString()).toBe('zoë');
  expect(headers).toMatchObject({
    authorization: `Basic ${base64('ada:x')}`,
    'impersonate-uid': '7',
    'impersonate-extra-acme.com%2fteam': 'a, b',
  });
  const token = [{}, { exp: 2 ** 33 }, {}]
    .map((part) => Buffer.from(JSON.stringify(part)).toString('base64url'))
    .join('.');
  const provider = { 'auth-provider': { name: 'oidc', config: { 'id-token': token } } };
  expect((await ask({}, provider)).headers.authorization).toBe(`Bearer ${token}`);
});

describe('a proxy', () => {
  /** Whatever was asked for, it leads to the test's server. */
  const tunnel = (socket: Socket) => pipeline(socket, connect(port, '127.0.0.1'), socket, () => {});

  async function httpProxy(answer = '200 OK') {
    const asked: string[] = [];
    const server = createHttpServer().on('connect', ({ url, headers }, socket: Socket) => {
      asked.push(`${url} ${headers['proxy-authorization']}`);
      socket.write(`HTTP/1.1 ${answer}\r\n\r\n`);
      tunnel(socket);
    });
    return { asked, address: `127.0.0.1:${await listen(server)}` };
  }

  test.each(['api.cluster.invalid', '192.0.2.1'])('in HTTPS_PROXY leads to %s', async (host) => {
    const { asked, address } = await httpProxy();
    await ask({ server: `https://${host}` }, {}, { HTTPS_PROXY: `ada:p%40ss@${address}` });
    expect(asked).toEqual([`${host}:443 Basic ${base64('ada:p@ss')}`]);
  });

  test("does not lend its own name to the server's certificate", async () => {
    const env = { HTTPS_PROXY: (await httpProxy()).address };
    await expect(ask({ server: 'https://192.0.2.2' }, {}, env)).rejects.toThrow(/192\.0\.2\.2 is not in the cert/);
  });

  test('that refuses, or says nothing, is not taken for the API server', async () => {
    const { address } = await httpProxy('403 Forbidden');
    await expect(ask({ 'proxy-url': `http://ada:hunter2@${address}` })).rejects.toThrow(
      `through the proxy ${address}: the proxy answered 403`,
    );
    const mute = await listen(createServer((socket) => socket.resume()));
    const client = new ApiClient(await accessOf({ 'proxy-url': `http://127.0.0.1:${mute}` }), { timeoutMs: 100 });
    await expect(client.get('/')).rejects.toThrow(/silent/);
  });

  test('that speaks SOCKS gets the name', async () => {
    let asked = '';
    const socks = createServer(async (socket) => {
      await once(socket, 'data');
      socket.write(Buffer.from([5, 0]));
      const [request] = await once(socket, 'data');
      asked = request.subarray(5, -2).toString();
      socket.write(Buffer.from([5, 0, 0, 1, 0, 0, 0, 0, 0, 0]));
      tunnel(socket);
    });
    await ask({ server: 'https://api.cluster.invalid', 'proxy-url': `socks5://127.0.0.1:${await listen(socks)}` });
    expect(asked).toBe('api.cluster.invalid');
  });

  test.each([
    ['https://api.corp.invalid', '', true],
    ['https://api.corp.invalid', 'other.invalid, CORP.invalid', false],
    ['https://api.corp.invalid', '*.corp.invalid', false],
    ['https://corp.invalid', '.corp.invalid', true],
    ['https://megacorp.invalid', 'corp.invalid', true],
    ['https://api.corp.invalid:6443', 'corp.invalid:443', true],
    ['https://api.corp.invalid', 'corp.invalid:443', false],
    ['https://192.0.2.9:6443', '192.0.2.0/28', false],
    ['https://192.0.2.99:6443', '192.0.2.0/28,192.0.2.0/99,2.99,', true],
    ['https://[2001:db8::1]:6443', '2001:db8::/32', false],
    ['https://[2001:db8::1]:6443', '[2001:db8:0::1]:6443', false],
    ['https://192.0.2.9', '*', false],
    ['https://localhost:6443', '', false],
    ['http://api.corp.invalid', '', false],
  ])('for %s, with NO_PROXY=%j, is taken: %s', async (server, no_proxy, isTaken) => {
    const { proxy } = await accessOf({ server }, {}, { https_proxy: 'proxy.invalid:3128', no_proxy });
    expect(proxy).toBe(isTaken ? 'http://proxy.invalid:3128' : undefined);
  });
});
