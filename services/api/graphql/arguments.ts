import { type GraphQLInputType, getNullableType, isInputObjectType, isListType } from 'graphql';

interface Parameter {
  readonly name: string;
  readonly type: GraphQLInputType;
  readonly defaultValue: unknown;
}

function settled(value: unknown, declared: GraphQLInputType): unknown {
  const type = getNullableType(declared);
  if (isListType(type)) return (value as unknown[]).map((item) => settled(item, type.ofType));
  return isInputObjectType(type)
    ? withoutNulls(value as Record<string, unknown>, Object.values(type.getFields()))
    : value;
}

/** Clients send null for a variable that they do not set. Here it means "left out", at any depth, defaults included. */
export function withoutNulls(
  given: Record<string, unknown>,
  parameters: readonly Parameter[],
): Record<string, unknown> {
  const result: Record<string, unknown> = {};
  for (const { name, type, defaultValue } of parameters) {
    const value = given[name] ?? defaultValue;
    if (value !== undefined && value !== null) result[name] = settled(value, type);
  }
  return result;
}
