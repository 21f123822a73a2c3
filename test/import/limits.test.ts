import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { at, type Files, jsonLines, list, pod, Store, storeOf, zipOf } from './support.js';

const MIB = 2 ** 20;
const nested = (levels: number) => `${'['.repeat(levels)}${']'.repeat(levels)}`;
const withSpec = (spec: string) => `{"kind":"Pod","metadata":{"name":"a"},"spec":${spec}}`;
const yamlPod = (spec: string) => `apiVersion: v1\nkind: Pod\nmetadata:\n  name: a\nspec:\n${spec}\n`;
const laughs = Array.from({ length: 30 }, (_, n) => `  l${n + 1}: &l${n + 1} [*l${n}, *l${n}, *l${n}]`).join('\n');
const zeros = () => Buffer.concat(Array(200).fill(gzipSync(Buffer.alloc(MIB, `${' '.repeat(4000)}\n`))));

test.each<[string, () => Files[string], RegExp]>([
  ['a huge JSON object', () => withSpec(`"${'x'.repeat(17 * MIB)}"`), /stdin:1: .*limit of 16Mi/],
  ['a huge YAML object', () => yamlPod(`  a: |\n${`    ${'x'.repeat(1020)}\n`.repeat(17 * 1024)}`), /limit of 16Mi/],
  ['an endless line', () => 'x'.repeat(17 * MIB), /stdin:1: .*limit of 16Mi/],
  ['deep JSON', () => withSpec(nested(200_000)), /stdin:1: .*limit of 100 levels/],
  [
    'a deep line of a recording',
    () => `{"time":"${at(0)}","type":"ADDED","object":${withSpec(nested(101))}}`,
    /stdin:1: .*limit of 100 levels/,
  ],
  ['deep YAML', () => yamlPod(`  a: ${nested(200_000)}`), /limit of 100 levels/],
  ['aliases that multiply', () => yamlPod(`  l0: &l0 lol\n${laughs}`), /aliases repeat more than the limit of 1Mi/],
  ['an alias inside itself', () => yamlPod('  a: &a [*a]'), /limit of 100 levels/],
  ['gzip inside gzip', () => gzipSync(zeros()), /limit of 500 times/],
  ['a zip that expands', () => zipOf({ 'a.log': Buffer.alloc(60 * MIB) }), /limit of 500 times/],
  [
    'endless packing',
    () =>
      Array(7)
        .fill(0)
        .reduce((packed) => gzipSync(packed), '{}'),
    /more than 6 layers/,
  ],
  [
    'too many clusters',
    () => jsonLines(Array.from({ length: 257 }, (_, n) => ({ time: at(0), type: 'WATCHING', cluster: `c${n}` }))),
    /limit of 256/,
  ],
])('refuses %s', async (_name, content, message) => {
  await expect(storeOf(content())).rejects.toThrow(message);
});

test('follows aliases and merge keys below the limit', async () => {
  const store = await storeOf(yamlPod('  base: &base {nodeName: n1}\n  <<: *base'));
  expect(store.records()[0].object.spec.nodeName).toBe('n1');
});

test.each([
  ['JSON on one line', (items: object[]) => JSON.stringify(list(items))],
  [
    'YAML',
    (items: object[]) =>
      `items:\n${items.map((item) => `- ${JSON.stringify(item)}\n`).join('')}${stringify({ kind: 'List' })}`,
  ],
])('a list may be larger than any object: %s', async (_name, write) => {
  const metadata = { annotations: { padding: 'x'.repeat(20_000) } };
  const store = new Store();
  await store.stdin(write(Array.from({ length: 1500 }, (_, n) => pod(`p${n}`, { metadata }))));
  expect(store.changes()).toEqual(Array.from({ length: 1500 }, (_, n) => `ADDED p${n}`));
});
