import { parse } from 'graphql';
import { expect, test } from 'vitest';
import { isHeavy } from '../../services/api/graphql/cost.js';
import { createSchema } from '../../services/api/graphql/schema.js';

const schema = createSchema();

test.each([
  ['{ cluster { ...F } } fragment F on Cluster { x: resilience { __typename } name }', true],
  ['{ cluster { consolidationPlan { __typename } } }', true],
  ['# whatIf\n{ cluster { diff: name pod(namespace: "postmortem", name: "outages") { name } } }', false],
])('%j is heavy: %s', (query, expected) => {
  expect(isHeavy(parse(query), schema)).toBe(expected);
});
