import { type DocumentNode, GraphQLError, Kind, type SelectionNode, type SelectionSetNode } from 'graphql';
import { LIMITS } from '../limits.js';

interface Size {
  readonly depth: number;
  readonly aliases: number;
  readonly fields: number;
}

const NOTHING: Size = { depth: 0, aliases: 0, fields: 0 };

/** Measures each fragment once, and counts it wherever it is spread. A cycle is left for validation to name. */
function measurer({ definitions }: DocumentNode): (selections: SelectionSetNode | undefined) => Size {
  const fragments = new Map(
    definitions.flatMap((each) => (each.kind === Kind.FRAGMENT_DEFINITION ? [[each.name.value, each] as const] : [])),
  );
  const measured = new Map<SelectionSetNode, Size>();

  function sizeOfOne(selection: SelectionNode): Size {
    if (selection.kind === Kind.FRAGMENT_SPREAD) return sizeOf(fragments.get(selection.name.value)?.selectionSet);
    const inner = sizeOf(selection.selectionSet);
    if (selection.kind === Kind.INLINE_FRAGMENT) return inner;
    return { depth: inner.depth + 1, aliases: inner.aliases + (selection.alias ? 1 : 0), fields: inner.fields + 1 };
  }

  function sizeOf(set: SelectionSetNode | undefined): Size {
    if (!set) return NOTHING;
    const known = measured.get(set);
    if (known) return known;
    measured.set(set, NOTHING);
    const size = set.selections.map(sizeOfOne).reduce((a, b) => ({
      depth: Math.max(a.depth, b.depth),
      aliases: a.aliases + b.aliases,
      fields: a.fields + b.fields,
    }));
    measured.set(set, size);
    return size;
  }

  return sizeOf;
}

/** Runs before validation, whose cost grows with the square of the fields. */
export function checkDocumentSize(document: DocumentNode): void {
  const sizeOf = measurer(document);
  for (const definition of document.definitions) {
    if (!('selectionSet' in definition)) continue;
    const { depth, aliases, fields } = sizeOf(definition.selectionSet);
    if (depth > LIMITS.depth)
      throw new GraphQLError(`The query is ${depth} fields deep. The limit is ${LIMITS.depth}.`);
    if (aliases > LIMITS.aliases)
      throw new GraphQLError(`The query has ${aliases} aliases. The limit is ${LIMITS.aliases}.`);
    if (fields > LIMITS.fields)
      throw new GraphQLError(`The query has ${fields} fields. The limit is ${LIMITS.fields}.`);
  }
}
