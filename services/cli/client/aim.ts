import {
  type ArgumentNode,
  type DocumentNode,
  type FieldNode,
  getOperationAST,
  Kind,
  parse,
  parseValue,
  print,
  visit,
} from 'graphql';
import type { Moment } from '../parsers.js';

interface Target {
  readonly cluster?: string;
  readonly at?: Moment;
  readonly operation?: string;
}

function withArguments(field: FieldNode, literals: Readonly<Record<string, string | undefined>>): FieldNode {
  const written = field.arguments ?? [];
  const added = Object.entries(literals).flatMap(([name, literal]): ArgumentNode[] =>
    literal === undefined || written.some((argument) => argument.name.value === name)
      ? []
      : [{ kind: Kind.ARGUMENT, name: { kind: Kind.NAME, value: name }, value: parseValue(literal) }],
  );
  return { ...field, arguments: [...written, ...added] };
}

/** Writes `--cluster` and `--at` into the root fields that leave them out. The twin judges a document that does not parse. */
export function aim(written: string, { cluster, at, operation }: Target): { aimed: string; isSubscription: boolean } {
  let document: DocumentNode;
  try {
    document = parse(written);
  } catch {
    return { aimed: written, isSubscription: false };
  }
  const isSubscription = getOperationAST(document, operation)?.operation === 'subscription';
  if (cluster === undefined && at === undefined) return { aimed: written, isSubscription };
  const name = cluster && JSON.stringify(cluster);
  const position = at && ('time' in at ? `{time: "${at.time}"}` : `{sequence: ${at.sequence}}`);
  let root: string | undefined;
  const aimed = visit(document, {
    OperationDefinition: ({ operation }): void => {
      root = operation;
    },
    FragmentDefinition: ({ typeCondition }): void => {
      root = typeCondition.name.value.toLowerCase();
    },
    Field: {
      leave(field, _key, _parent, _path, ancestors): FieldNode | undefined {
        if (ancestors.some((above) => 'kind' in above && above.kind === Kind.FIELD)) return undefined;
        if (root === 'subscription') return withArguments(field, { cluster: name });
        return root === 'query' && field.name.value === 'cluster'
          ? withArguments(field, { name, at: position })
          : undefined;
      },
    },
  });
  return { aimed: print(aimed), isSubscription };
}
