import { GraphQLError, type GraphQLScalarType, valueFromASTUntyped } from 'graphql';
import { isoOf, parseTime } from '../../kube/index.js';

type Coercion = Pick<GraphQLScalarType, 'serialize' | 'parseValue' | 'parseLiteral'>;

function coercion(parseValue: (given: unknown) => unknown, serialize: (value: unknown) => unknown): Coercion {
  return {
    serialize,
    parseValue,
    parseLiteral: (node, variables): unknown => parseValue(valueFromASTUntyped(node, variables)),
  };
}

function timeMsOf(given: unknown): number {
  try {
    return parseTime(String(given));
  } catch (error) {
    throw new GraphQLError((error as Error).message);
  }
}

function wholeNumberOf(given: unknown): number {
  if (Number.isSafeInteger(given) && (given as number) >= 0) return given as number;
  throw new GraphQLError(`Expected a whole number from 0 to 2^53, not ${JSON.stringify(given)}.`);
}

/** A cluster may state more than 2^53 bytes, and sums of fractional quantities are not whole. */
function nearestSafeInteger(value: unknown): number {
  return Math.min(Math.round(value as number), Number.MAX_SAFE_INTEGER);
}

export const SCALARS: Readonly<Record<string, Coercion>> = {
  DateTime: coercion(timeMsOf, (timeMs) => isoOf(timeMs as number)),
  SafeInt: coercion(wholeNumberOf, nearestSafeInteger),
};
