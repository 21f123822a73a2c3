import { getIntrospectionQuery } from 'graphql';
import { expect, test } from 'vitest';
import { createEngine, LIMITS } from '../../services/api/index.js';
import { twinOfRecording } from '../support/twin.js';

const twin = await twinOfRecording('new-node');
const times = (count: number, text: (index: number) => string) =>
  Array.from({ length: count }, (_, index) => text(index)).join(' ');
const nested = (rounds: number, inner: string, first = '(first: 1)') =>
  `${'pods@ { items { node { '.repeat(rounds).replaceAll('@', first)}${inner}${' } } }'.repeat(rounds)}`;
const STEPS =
  'query ($steps: [Step!]!) { cluster { a: whatIf(steps: $steps) { caveats } b: whatIf(steps: $steps) { caveats } } }';
const steps = (count: number) => Array(count).fill({ cordon: 'node-new' });

test.each<[string, string, string, object?]>([
  ['depth', `{ cluster { ${nested(7, 'name')} } }`, '23 fields deep'],
  [
    'depth through fragments',
    `{ cluster { ${nested(1, '...F0')} } } ${times(6, (n) => `fragment F${n} on Node { ${nested(1, n < 5 ? `...F${n + 1}` : 'name')} }`)}`,
    '23 fields deep',
  ],
  ['aliases', `{ ${times(101, (n) => `a${n}: now`)} }`, '101 aliases'],
  [
    'aliases through fragments',
    `{ ${times(10, (n) => `c${n}: cluster { ...F }`)} } fragment F on Cluster { ${times(10, (n) => `a${n}: name`)} }`,
    '110 aliases',
  ],
  ['fields', `{ ${'now '.repeat(1001)} }`, '1001 fields'],
  [
    'fragments that double at each step',
    `{ ...F0 } ${times(60, (n) => `fragment F${n} on Query { ...F${n + 1} ...F${n + 1} }`)} fragment F60 on Query { now }`,
    'The limit is 1000',
  ],
  ['tokens', `{ cluster { pods(health: [${'SERVING '.repeat(6000)}]) { totalCount } } }`, 'over 5000 tokens'],
  ['page size', '{ cluster { pods(first: 10001) { totalCount } } }', 'from 0 to 10000'],
  ['a negative page size', '{ cluster { changes(first: -1) { totalCount } } }', 'from 0 to 10000'],
  [
    'page size in a variable',
    'query ($n: Int) { cluster { nodes(first: $n) { totalCount } } }',
    'from 0 to 10000',
    { n: 1e6 },
  ],
  [
    "page size in a variable's default",
    'query ($n: Int = 99999) { cluster { schedulerAgreement(last: $n) { bindings } } }',
    '"last"',
  ],
  ['simulation steps in a variable, over aliases', STEPS, 'at most 100 steps', { steps: steps(51) }],
  ['values in the answer', `{ cluster { ${nested(5, 'manifest', '')} } }`, 'over 1000000 values'],
])('the limit on %s holds', async (_what, query, reason, variables) => {
  expect(await twin.response(query, variables)).toEqual({
    errors: [{ message: expect.stringContaining(reason), extensions: { code: 'LIMIT_EXCEEDED' } }],
  });
});

test('what is just within the limits is answered, and so is the introspection that GraphiQL sends', async () => {
  for (const query of [
    `{ cluster { ${nested(6, 'name')} } }`,
    `{ ${times(LIMITS.aliases, (n) => `a${n}: now`)} }`,
    `{ cluster { pods(first: ${LIMITS.pageSize}) { totalCount } } }`,
    getIntrospectionQuery({ descriptions: true, oneOf: true, inputValueDeprecation: true }),
  ])
    expect((await twin.response(query)).errors).toBeUndefined();
  expect((await twin.response(STEPS, { steps: steps(50) })).errors).toBeUndefined();
});

test.each([
  ['{ ...A } fragment A on Query { ...A }', 'within itself'],
  ['{ cluster { nmae } }', 'Did you mean "name"'],
  ['mutation { drain }', 'no mutations'],
  ['{', 'Syntax Error'],
])('%s is a bad request', async (query, reason) => {
  expect((await twin.response(query)).errors[0]).toMatchObject({
    message: expect.stringContaining(reason),
    extensions: { code: 'BAD_REQUEST' },
  });
});

test("a fault of the twin's own goes to its log, and not to the client", async () => {
  const engine = await createEngine({
    names: () => ['a'],
    newest: () => {
      throw new Error('cannot open /srv/private');
    },
  });
  const { responses, faults, code } = await engine.answer({ query: '{ cluster { name } }' });
  expect([code, responses[0]!.includes('/srv/private'), faults![0]!.includes('/srv/private')]).toEqual([
    'INTERNAL',
    false,
    true,
  ]);
});

test.each([
  ['{ cluster { pods(first: 1) { totalCount } } }', ['1', '"many"'], 'Int cannot represent'],
  ['{ cluster { pods(first: 1) { totalCount } } }', ['1', '1.5'], 'Int cannot represent'],
  ['{ cluster { pods(first: 1) { totalCount } pods(first: 1) { totalCount } } }', ['1', '2'], 'differing arguments'],
  ['{ cluster { name sequence } }', ['name sequence', 'namesequence'], 'Cannot query field'],
])('after %s was answered, one with %j is still checked', async (query, [from, to], reason) => {
  await twin.query(query);
  const { errors, data } = await twin.response(query.replace(from!, to!));
  expect([data, errors[0].message]).toEqual([undefined, expect.stringContaining(reason)]);
});
