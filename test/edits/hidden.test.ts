import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { withoutCredentials } from '../../services/ingester/record/credentials.js';
import { Desk, manifest } from './support.js';

const custom = (body: object) => manifest('Database', 'main', { apiVersion: 'example.com/v1', ...body });
const definition = (...paths: string[]) =>
  manifest('CustomResourceDefinition', 'databases.example.com', {
    spec: {
      group: 'example.com',
      names: { kind: 'Database', plural: 'databases', shortNames: ['db'] },
      versions: [{ name: 'v1', additionalPrinterColumns: paths.map((jsonPath) => ({ jsonPath })) }],
    },
  });

test('no planted credential of any kind is stored, and storing it again changes nothing', async () => {
  const { items } = JSON.parse(readFileSync(new URL('../data/cases/secrets.json', import.meta.url), 'utf8'));
  const [first, second] = [new Desk({ secretNames: true }), new Desk({ secretNames: true })];
  for (const item of items) first.list(item);
  const stored = (await first.records()).map(({ object }) => object);
  expect(stored).toHaveLength(items.length);
  expect(JSON.stringify(await first.records()).match(/SEKRET\w+/g)).toBeNull();
  for (const object of stored) second.list(object);
  expect((await second.records()).map(({ object }) => object)).toEqual(stored);
});

test.each([
  ['postgres://app:s3/cr@t@db:5432/shop', 'postgres://[redacted]@db:5432/shop'],
  ['clone https://ghp_abc@github.com/a/b failed', 'clone https://[redacted]@github.com/a/b failed'],
  ['redis://:pw@cache', 'redis://[redacted]@cache'],
  ['app:pw@tcp(db:3306)/shop', 'app:[redacted]@tcp(db:3306)/shop'],
  ['Server=db;Password=a,b;User Id=app', 'Server=db;Password=[redacted];User Id=app'],
  ['/healthz?full=1&api_key=abc&x=2', '/healthz?full=1&api_key=[redacted]&x=2'],
  ['password="two words" next', 'password=[redacted] next'],
  ['{"host":"db","password":"x y"}', '{"host":"db","password":"[redacted]"}'],
  ['login --db-password hunter2 failed', 'login --db-password [redacted] failed'],
  ["{'user': 'app', 'password': 'x y'}", "{'user': 'app', 'password': '[redacted]'}"],
  ['db.Config{User:"app", Password:"x y"}', 'db.Config{User:"app", Password:"[redacted]"}'],
  ['proxy_set_header Authorization "Basic YTpi";', 'proxy_set_header Authorization "Basic [redacted]";'],
  ['map[Authorization:[Bearer abc.def]]', 'map[Authorization:[Bearer [redacted]]]'],
  ['Authorization: Bearer abc.def', 'Authorization: Bearer [redacted]'],
  ['https://hooks.slack.com/services/T0/B0/abc', 'https://hooks.slack.com/services/[redacted]'],
])('%s loses its credential', (text, expected) => {
  expect([withoutCredentials(text), withoutCredentials(expected)]).toEqual([expected, expected]);
});

test.each([
  'docker-pullable://nginx@sha256:abc',
  'Get "http://10.0.0.1:8080/users/a@b.c": connection refused',
  'MountVolume.SetUp failed for volume "tls" : secret "tls" not found',
  'failed to fetch token: serviceaccounts "web" not found',
  "couldn't find key PASSWORD in Secret shop/db",
  'exceeded quota: budget, requested: pods=1,secrets=1, used: pods=7, limited: pods=7',
  'cache-bypass=true',
  'authorization token expired',
  'cannot read secret: "tls"',
])('%s stays readable', (text) => {
  expect(withoutCredentials(text)).toBe(text);
});

test.each([
  [
    'Job.batch "m" is invalid: spec.template: Invalid value: core.PodSpec{Image:"m:2", Args:[]string{"hunter2"}, Env:[]core.EnvVar{core.EnvVar{Name:"A", Value:"hunter2"}}}: field is immutable',
    'Job.batch "m" is invalid: spec.template: Invalid value: core.PodSpec{Image:"m:2", Args:[redacted]: field is immutable',
  ],
  [
    'spec.template: Invalid value: {"Spec":{"Containers":[{"Env":[{"Name":"A","Value":"x"},{"Name":"B","Value":"hunt',
    'spec.template: Invalid value: {"Spec":{"Containers":[{"Env":[redacted]',
  ],
  [
    String.raw`error when applying patch: "{\"metadata\":{},\"data\":{\"url\":\"hunter2\"}}"`,
    String.raw`error when applying patch: "{\"metadata\":{},\"data\":[redacted]`,
  ],
  ['Readiness probe failed: {"data":{"db":"down"}}', 'Readiness probe failed: {"data":{"db":"down"}}'],
])('an object that a message or a column quotes loses its literals: %s', async (message, expected) => {
  const desk = new Desk();
  desk.list(definition('.status.error'));
  for (const text of [message, expected]) {
    desk.list(manifest('Event', `e${desk.version}`, { message: text }));
    const status = { error: text, conditions: [{ message: text }] };
    desk.list(manifest('Database', `d${desk.version}`, { apiVersion: 'example.com/v1', status }));
  }
  const texts = (await desk.records())
    .slice(1)
    .flatMap(({ object: { message, status } }) => message ?? [status.error, status.conditions[0].message]);
  expect(texts).toEqual(Array(6).fill(expected));
});

test('an annotation that holds a literal or a digest of one is hidden, also in a claim of a pod', async () => {
  const hidden = {
    'reloader.stakater.com/last-reloaded-from': '{"type":"SECRET","name":"db","hash":"f3bbbd66a63d4bf1"}',
    'example.com/spec-hash': 'f3bbbd66a63d4bf1',
    'kubernetes.io/change-cause': 'kubectl patch deploy web --type=json -p [{"op":"add","value":"hunter2"}]',
    'example.com/sidecar': '{"args":["hunter2"]}',
    'example.com/check': 'host: db\npassword: hunter2',
  };
  const kept = {
    'example.com/commit-hash': '1a2b3c4',
    'cluster-twin/template-hash': '5d4f',
    'example.com/note': 'owner: shop',
  };
  const annotations = { ...hidden, ...kept };
  const volumes = [{ name: 'a', ephemeral: { volumeClaimTemplate: { metadata: { annotations } } } }];
  const desk = new Desk();
  desk.list(manifest('Pod', 'a', { spec: { volumes } }, { annotations }));
  const [{ object }] = await desk.records();
  const expected = { ...Object.fromEntries(Object.keys(hidden).map((key) => [key, '[redacted]'])), ...kept };
  expect(object.metadata.annotations).toEqual(expected);
  expect(object.spec.volumes[0].ephemeral.volumeClaimTemplate.metadata.annotations).toEqual(expected);
});

test('a custom resource keeps only its metadata, its conditions and what its columns show, also after a restart', async () => {
  const desk = new Desk();
  desk.list(definition('.spec.engine', '.spec.hosts', '.spec.env[?(@.name=="MODE")].value', '.spec'));
  await desk.restart();
  const conditions = [{ type: 'Ready', status: 'False', reason: 'NoQuorum', message: 'Too few members' }];
  const shown = { engine: 'pg', hosts: ['a'], replicas: 2 };
  const env = [
    { name: 'MODE', value: 'fast' },
    { name: 'KEY', value: 'x' },
  ];
  desk.list(custom({ key: 'x', spec: { ...shown, env, login: 'x' }, status: { conditions, url: 'x' } }));
  const hidden = '[redacted]';
  expect((await desk.records())[1].object).toMatchObject({
    key: hidden,
    spec: { ...shown, env: [env[0], { name: hidden, value: hidden }], login: hidden },
    status: { conditions, url: hidden },
  });
});

test.each([
  [{}, []],
  [{ keepLiterals: true }, ['in-pod']],
  [{ keepLiteralsOf: ['cm', 'db'] }, ['in-map', 'in-custom']],
  [{ keepLiterals: true, keepLiteralsOf: ['secrets'], secretNames: true }, ['in-pod']],
])('%j keeps %j', async (choices, kept) => {
  const desk = new Desk(choices);
  desk.list(definition());
  desk.list(manifest('Pod', 'a', { spec: { containers: [{ args: ['in-pod'] }] } }));
  desk.list(manifest('ConfigMap', 'a', { data: { key: 'in-map' } }));
  desk.list(custom({ spec: { key: 'in-custom' } }));
  desk.list(manifest('Secret', 'a', { data: { 'in-key': 'in-secret' } }, { annotations: { note: 'in-note' } }));
  expect(JSON.stringify(await desk.records()).match(/in-\w+/g) ?? []).toEqual(kept);
});

test("a Secret's change shows without its keys: for certain from a file, as a doubt from its metadata", async () => {
  const desk = new Desk({ secretNames: true });
  for (const name of ['whole', 'watched'])
    for (const data of [{ a: '1', b: '1' }, { a: '1' }])
      desk.write(manifest('Secret', name, name === 'whole' ? { data } : {}));
  expect(await desk.edits()).toEqual([
    'whole: created []',
    'whole: data changed (value hidden) []',
    'watched: created []',
    'watched: a hidden value in data may have changed []',
  ]);
});
