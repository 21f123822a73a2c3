import { readdirSync, readFileSync } from 'node:fs';
import {
  assertObjectType,
  buildSchema,
  type GraphQLField,
  type GraphQLFieldResolver,
  type GraphQLSchema,
  getNamedType,
  isIntrospectionType,
  isObjectType,
} from 'graphql';
import type { Context } from '../context.js';
import { withoutNulls } from './arguments.js';
import { notingBlindSpots } from './blind-spots.js';
import { confined, reachOf } from './reach.js';
import { RESOLVERS } from './resolvers/index.js';
import { SCALARS } from './scalars.js';

type Resolve = GraphQLFieldResolver<Record<string, unknown>, Context>;
type Field = GraphQLField<Record<string, unknown>, Context>;

const SCHEMA_FOLDER = new URL('../../../schema/', import.meta.url);

function attach(field: Field, resolver: Resolve | { subscribe: Resolve; resolve: Resolve }): void {
  if (typeof resolver === 'function') field.resolve = resolver;
  else Object.assign(field, resolver);
}

/** Results spell a time `openedAtMs`, so the field `openedAt` needs no resolver of its own. */
function propertyReader({ name, type }: Field): Resolve {
  if (getNamedType(type).name !== 'DateTime') return (parent) => parent[name];
  const inMs = `${name}Ms`;
  return (parent) => parent[inMs] ?? parent[name];
}

function guarded({ args }: Field, resolve: Resolve): Resolve {
  return (parent, given, context, info) => {
    context.allowance.spendValues(1);
    if (args.length === 0) return resolve(parent, given, context, info);
    context.allowance.checkArguments(given);
    return resolve(parent, withoutNulls(given, args), context, info);
  };
}

export function createSchema(): GraphQLSchema {
  const files = readdirSync(SCHEMA_FOLDER).filter((file) => file.endsWith('.graphql'));
  const definitions = files.sort().map((file) => readFileSync(new URL(file, SCHEMA_FOLDER), 'utf8'));
  // A test validates it, so that each start need not.
  const schema = buildSchema(definitions.join('\n'), { assumeValid: true, noLocation: true });
  for (const [name, coercion] of Object.entries(SCALARS)) Object.assign(schema.getType(name) as object, coercion);
  for (const [typeName, resolvers] of RESOLVERS.flatMap((subject) => Object.entries(subject))) {
    const fields = assertObjectType(schema.getType(typeName)).getFields();
    for (const [name, resolver] of Object.entries(resolvers)) {
      const field = fields[name];
      if (!field || field.resolve) throw new Error(`${typeName}.${name} is not in schema/, or has two resolvers.`);
      attach(field, resolver);
    }
  }
  for (const type of Object.values(schema.getTypeMap())) {
    if (!isObjectType(type) || isIntrospectionType(type)) continue;
    for (const field of Object.values(type.getFields())) {
      const reach = reachOf(type, field);
      const resolve = field.resolve ?? propertyReader(field);
      const noting = type.name === 'Cluster' ? notingBlindSpots(field.name, resolve) : resolve;
      field.extensions = { reach };
      field.resolve = guarded(field, confined(type, field, reach, noting));
      field.subscribe &&= guarded(field, confined(type, field, reach, field.subscribe));
    }
  }
  return schema;
}
