import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { valuesOf } from '../../services/cli/configuration.js';
import { SERVE_OPTIONS } from '../../services/cli/launch/sources.js';
import { bytes, duration, moment, share } from '../../services/cli/parsers.js';
import { scratchFolder } from '../support/twin.js';

function settle(file: string | Buffer, environment = {}, flags = {}) {
  const path = join(scratchFolder(), 'twin.yaml');
  writeFileSync(path, file);
  return valuesOf(SERVE_OPTIONS, new Map(Object.entries(flags)), undefined, { TWIN_CONFIG: path, ...environment });
}

test('a flag wins over a variable, a variable over the file, and the file over the default', async () => {
  expect((await settle('')).port).toBe(4000);
  expect((await settle('port: 1')).port).toBe(1);
  expect((await settle('port: 1', { TWIN_PORT: '2' })).port).toBe(2);
  expect((await settle('port: 1', { TWIN_PORT: '2' }, { port: '3' })).port).toBe(3);
});

test('an empty variable, and the one that Kubernetes sets for a Service named twin, count as unset', async () => {
  for (const TWIN_PORT of ['', 'tcp://10.0.0.1:4000']) expect((await settle('port: 1', { TWIN_PORT })).port).toBe(1);
});

test('lists, toggles and sections read alike from the file and from variables', async () => {
  const expected = { context: ['a', 'b'], watch: false, retentionAge: 604_800_000, thresholds: { blindSeconds: 99 } };
  expect(
    await settle('context: [a, b]\nwatch: false\nretentionAge: 7d\nthresholds:\n  blindSeconds: 99'),
  ).toMatchObject(expected);
  expect(
    await settle('', {
      TWIN_CONTEXT: 'a,b',
      TWIN_WATCH: '0',
      TWIN_RETENTION_AGE: '1w',
      TWIN_THRESHOLDS: '{"blindSeconds": 99}',
    }),
  ).toMatchObject(expected);
});

test.each(['utf8', 'utf16le'] as const)(
  'a file in %s with a byte-order mark and CRLF reads like a clean one',
  async (encoding) => {
    expect(await settle(Buffer.from('\ufeffport: 1\r\ndata: données\r\n', encoding))).toMatchObject({
      port: 1,
      data: 'données',
    });
  },
);

test("another command's setting may be in the file", async () => {
  expect((await settle('output: json\nport: 1')).port).toBe(1);
});

test.each([
  ['retention-age: 7d', /no setting "retention-age". Use "retentionAge"/],
  ['contexts: [a]', /Use "context"/],
  ['colour: red', /no setting "colour". There are: .*port/],
  ['port: 70000', /twin.yaml: port: Expected a number from 0 to 65535/],
  ['port: [1]', /port: Expected a single value/],
  ['watch: maybe', /watch: Expected true or false/],
  ['retentionSize: 0', /"off" turns the limit off/],
  ['thresholds: {blindSecs: 1}', /blindSecs/],
  ['- port', /Expected settings/],
  ['port: 1\nport: 2', /Line 2 is not valid YAML/],
])('%j is refused with its place', async (file, reason) => {
  await expect(settle(file)).rejects.toThrow(reason);
});

test.each([
  'token: "hunter2',
  'token: hunter2 x',
  'webhook: hooks.example/hunter2',
  'slack: [a: b: hunter2',
  'token: *hunter2',
  'token: !hunter2 a b',
])('the error for %j does not repeat the secret', async (file) => {
  const error = await settle(file).catch((thrown) => thrown);
  expect([error.name, error.message.includes('hunter2')]).toEqual(['UsageError', false]);
});

test('durations, sizes, shares and moments are read as people write them', () => {
  expect(['1h30m', '250ms', '1.5d', '0'].map(duration)).toEqual([5_400_000, 250, 129_600_000, 0]);
  expect(['10GB', '10G', '512MiB', '1KB', '100'].map(bytes)).toEqual([1e10, 1e10, 512 * 2 ** 20, 1000, 100]);
  expect(['80%', '0.8'].map(share)).toEqual([0.8, 0.8]);
  expect(['42', '2026-03-01T15:05:00+01:00'].map(moment)).toEqual([
    { sequence: 42 },
    { time: '2026-03-01T14:05:00.000Z' },
  ]);
  const beforeMs = Date.now();
  const agoMs = Date.parse((moment('10m') as any).time) + 600_000;
  expect(agoMs >= beforeMs && agoMs <= Date.now()).toBe(true);
  for (const [parse, text] of [
    [duration, '10'],
    [bytes, '10m'],
    [share, '80'],
    [moment, 'noon'],
  ] as const)
    expect(() => parse(text)).toThrow('Expected');
});
