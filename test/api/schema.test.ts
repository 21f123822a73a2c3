import { readFileSync } from 'node:fs';
import {
  buildSchema,
  findBreakingChanges,
  findDangerousChanges,
  type GraphQLField,
  type GraphQLObjectType,
  getNamedType,
  isLeafType,
  isRequiredArgument,
  validateSchema,
} from 'graphql';
import { expect, test } from 'vitest';
import { createSchema } from '../../services/api/graphql/schema.js';
import { RECORDINGS } from '../support/history.js';
import { twinOfRecording } from '../support/twin.js';

const contract = buildSchema(readFileSync(new URL('../data/contract.graphql', import.meta.url), 'utf8'));
const served = createSchema();

test('the served schema is valid', () => {
  // The server builds it without validation.
  Object.assign(served, { __validationErrors: undefined });
  expect(validateSchema(served)).toEqual([]);
});

test('the served schema keeps every name, type and default of the contract', () => {
  const lines = (type: any) =>
    Object.values<any>(type.getFields?.() ?? {}).flatMap((field) => [
      `${type.name}.${field.name}: ${field.type} = ${JSON.stringify(field.defaultValue)} oneOf ${type.isOneOf}`,
      ...(field.args ?? []).map(
        (each: any) => `${type.name}.${field.name}(${each.name}: ${each.type} = ${JSON.stringify(each.defaultValue)})`,
      ),
    ]);
  const kept = new Set(Object.values(served.getTypeMap()).flatMap(lines));
  const promised = Object.values(contract.getTypeMap()).flatMap(lines);
  expect(promised.length).toBeGreaterThan(500);
  expect(promised.filter((line) => !kept.has(line))).toEqual([]);
  expect(findBreakingChanges(contract, served)).toEqual([]);
  expect(findDangerousChanges(contract, served).filter(({ type }) => !type.includes('ADDED'))).toEqual([]);
});

/** Every field that needs no argument, down to a depth. Beyond it, and for a type met above, only the leaves. */
function everyField(type: GraphQLObjectType, given: Record<string, string>, above: string[] = []): string {
  const isLast = above.includes(type.name) || above.filter((name) => !name.endsWith('Page')).length >= 3;
  const select = (field: GraphQLField<unknown, unknown>) => {
    const inner = getNamedType(field.type);
    const written = given[field.name] ?? (field.args.some(({ name }) => name === 'first') ? '(first: 3)' : '');
    if ((field.args.some(isRequiredArgument) || field.name === 'placement') && !given[field.name]) return '';
    if (isLeafType(inner)) return `${field.name}${written}`;
    if (isLast && !type.name.endsWith('Page')) return '';
    return `${field.name}${written} { __typename ${everyField(inner as GraphQLObjectType, given, [...above, type.name])} }`;
  };
  return Object.values(type.getFields()).map(select).join(' ');
}

test.each(RECORDINGS)('every field of a cluster answers on %s', async (name) => {
  const twin = await twinOfRecording(name);
  const { cluster } = await twin.query('{ cluster { pods { items { namespace name nodeName } } } }');
  const pod = cluster.pods.items.find((each: any) => each.nodeName);
  const group = `(of: {namespace: "${pod.namespace}"})`;
  const roots: Record<string, string> = {
    spread: group,
    spreadHistory: group,
    placement: `(pod: {namespace: "${pod.namespace}", name: "${pod.name}"})`,
    whatIf: `(steps: [{drain: "${pod.nodeName}"}])`,
    drainPlan: `(nodes: ["${pod.nodeName}"])`,
    diff: '(since: {sequence: 50}, first: 5)',
    findings: '(since: {sequence: 1})',
  };
  const promised = (contract.getType('Cluster') as GraphQLObjectType).getFields();
  for (const field of Object.values(promised)) {
    const only = { name: 'Cluster', getFields: () => ({ field }) } as unknown as GraphQLObjectType;
    const selection = everyField(only, { [field.name]: roots[field.name]! });
    if (selection) expect((await twin.query(`{ cluster { ${selection} } }`)).cluster[field.name]).not.toBeNull();
  }
});
