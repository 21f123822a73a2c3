import {
  type DocumentNode,
  type GraphQLError,
  type GraphQLSchema,
  OverlappingFieldsCanBeMergedRule,
  TokenKind,
  type ValidationRule,
  ValuesOfCorrectTypeRule,
  validate,
} from 'graphql';
import QuickLRU from 'quick-lru';

const CACHED_OUTLINES = 100;
const LONGEST_CACHED_OUTLINE = 20_000;
const LITERALS: readonly TokenKind[] = [TokenKind.STRING, TokenKind.BLOCK_STRING, TokenKind.INT, TokenKind.FLOAT];
const RULES_THAT_READ_LITERALS: readonly ValidationRule[] = [ValuesOfCorrectTypeRule, OverlappingFieldsCanBeMergedRule];

/** The document without its comments, and without what its strings and numbers say. */
function outlineOf({ loc }: DocumentNode): string {
  let outline = '';
  for (let token = loc?.startToken ?? null; token; token = token.next) {
    if (token.kind === TokenKind.NAME) outline += `${token.value} `;
    else if (token.kind !== TokenKind.COMMENT) outline += LITERALS.includes(token.kind) ? '"' : token.kind;
  }
  return outline;
}

/** A script often asks one question of many names, written into the query. Most rules need see it only once. */
export class Validator {
  private readonly validOutlines = new QuickLRU<string, true>({ maxSize: CACHED_OUTLINES });

  constructor(
    private readonly schema: GraphQLSchema,
    private readonly maxErrors: number,
  ) {}

  errorsIn(document: DocumentNode): readonly GraphQLError[] {
    const outline = outlineOf(document);
    const rules = this.validOutlines.get(outline) && RULES_THAT_READ_LITERALS;
    const errors = validate(this.schema, document, rules, { maxErrors: this.maxErrors });
    if (errors.length === 0 && outline.length <= LONGEST_CACHED_OUTLINE) this.validOutlines.set(outline, true);
    return errors;
  }
}
