import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import {
  formatBytes,
  formatDuration,
  formatSelector,
  InputError,
  matches,
  modelOf,
  parseMillis,
  parseQuantity,
  parseSelector,
  podSpecOf,
  RECORDED_KINDS,
  scopesOf,
  shellWord,
} from '../../services/kube/index.js';
import { linesOf } from '../support/history.js';

describe('quantities', () => {
  test.each([
    ['1.5Gi', 1_610_612_736],
    ['129M', 129_000_000],
    ['1e3', 1000],
    ['1E', Number.MAX_SAFE_INTEGER],
    ['107374182400m', 107_374_183],
    ['.5Ki', 512],
    [12, 12],
    ['1gb', undefined],
    ['Mi', undefined],
    ['', undefined],
  ])('%s is %s bytes', (text, bytes) => expect(parseQuantity(text)).toBe(bytes));

  test.each([
    ['1.1', 1100],
    ['350e-3', 350],
    ['13591001n', 14],
    [0.25, 250],
  ])('%s is %s millicores', (text, millis) => expect(parseMillis(text)).toBe(millis));
});

describe('selectors', () => {
  const labels = { app: 'web', tier: 'a', 'example.com/rank': '7' };

  test.each([
    ['', true],
    ['app=web,tier in (a, b),!canary', true],
    [' app == web , tier notin (a) ', false],
    ['missing!=x', true],
    ['example.com/rank>6', true],
    ['example.com/rank<7', false],
    ['app=', false],
    ['constructor', false],
  ])('"%s" gives %s', (text, expected) => {
    expect(matches(parseSelector(text), labels)).toBe(expected);
    expect(parseSelector(formatSelector(parseSelector(text)))).toEqual(parseSelector(text));
  });

  test.each(['app=web,', 'app in a', 'app in (a', 'app: web', '=web', 'a=b=c', 'a>b', 'a'.repeat(5000)])(
    '%.20s is refused',
    (text) => expect(() => parseSelector(text)).toThrow(InputError),
  );
});

test('a pod requests the larger of its running and its init phases, plus overhead', () => {
  const container = (cpu: string, more = {}) => ({ name: cpu, resources: { requests: { cpu } }, ...more });
  const initContainers = [
    container('100m', { restartPolicy: 'Always' }),
    container('1'),
    container('200m', { restartPolicy: 'Always' }),
  ];
  expect(podSpecOf({ initContainers, containers: [container('500m')], overhead: { cpu: '10m' } }).requests).toEqual({
    cpu: 1110,
  });
  expect(podSpecOf({ initContainers, containers: [container('900m')] }).requests).toEqual({ cpu: 1200 });
});

test('any value in any field of a real object still gives a model', () => {
  const objects = [...linesOf('stuck-terminating'), ...linesOf('oom')].map(({ object }) => object);
  const kinds = RECORDED_KINDS.map(({ kind }) => kind).filter((kind) => kind !== 'Lease');
  const paths = (value: any): [any, string][] =>
    value && typeof value === 'object'
      ? Object.keys(value).flatMap((key) => [[value, key] as [any, string], ...paths(value[key])])
      : [];
  fc.assert(
    fc.property(fc.nat(), fc.nat(), fc.jsonValue(), fc.constantFrom(...kinds), (which, where, value, kind) => {
      const { metadata, ...body } = structuredClone(objects[which % objects.length]);
      const places = [...paths(body), ...paths(metadata)];
      const [parent, key] = places[where % places.length]!;
      parent[key] = value;
      const model = modelOf({ ...body, kind, metadata: { ...metadata, name: 'odd' } }, { sequence: 1, timeMs: 1 })!;
      expect(scopesOf(model)).toContain(`k:${kind}`);
    }),
    { seed: 1, numRuns: 2000 },
  );
});

test('spellings for people', () => {
  expect([400, 20_400, 185_000, 3_600_000, 90_061_000].map(formatDuration)).toEqual([
    '0.4s',
    '20s',
    '3m 5s',
    '1h',
    '1d 1h',
  ]);
  expect([0, 1536, 512 * 2 ** 20].map(formatBytes)).toEqual(['0B', '1.5Ki', '512Mi']);
  expect(['web-1', "a'; rm x"].map(shellWord)).toEqual(['web-1', String.raw`'a'\''; rm x'`]);
});
