import type { GraphQLFieldResolver } from 'graphql';
import { blindSpots } from '../../analysis/index.js';
import { type Fields, fieldsOf, textOf } from '../../kube/index.js';
import type { Context } from '../context.js';
import type { RecordedView } from '../view.js';

type Resolve = GraphQLFieldResolver<Record<string, unknown>, Context>;

/** These show the record as it is. Any other field of a cluster can be read as "there is nothing more". */
const MAKES_NO_CLAIM: ReadonlySet<string> = new Set(['name', 'sequence', 'time', 'coverage', 'blindSpots', 'object']);

function namespaceIn(given: Fields): string | undefined {
  return textOf(given.namespace ?? fieldsOf(given.of ?? given.options ?? given.filter).namespace);
}

/** A list has no place for caveats, and a client may not ask for them. So the response itself carries them. */
export function notingBlindSpots(field: string, resolve: Resolve): Resolve {
  if (MAKES_NO_CLAIM.has(field)) return resolve;
  return (parent, given, context, info) => {
    const { history } = parent as unknown as RecordedView;
    for (const spot of blindSpots(history, namespaceIn(given))) context.blindSpots.add(spot);
    return resolve(parent, given, context, info);
  };
}
