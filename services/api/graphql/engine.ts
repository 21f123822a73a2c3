import {
  type DocumentNode,
  type ExecutionArgs,
  type ExecutionResult,
  execute,
  GraphQLError,
  type GraphQLFormattedError,
  type GraphQLSchema,
  getOperationAST,
  parse,
  subscribe,
} from 'graphql';
import { formatBytes, InputError } from '../../kube/index.js';
import { ForbiddenError } from '../access/caller.js';
import { type Clusters, Context, type QuerySettings } from '../context.js';
import type { Feed } from '../feed.js';
import { LIMITS } from '../limits.js';
import { type Answer, type ErrorCode, FAULT_MESSAGE, type Question, refusal } from '../question.js';
import { isHeavy } from './cost.js';
import { checkDocumentSize } from './document-size.js';
import { createSchema } from './schema.js';
import { Validator } from './validator.js';

const MOST_CACHED_DOCUMENTS = 50;
const LONGEST_CACHED_QUERY = 20_000;
const MOST_ERRORS = 20;
/** A pull ends at either of these, so that a long replay shares its thread and a stalled one holds little. */
const PULL_MS = 25;
const PULL_BYTES = 64 * 1024;

function codeOf({ originalError, path }: GraphQLError): ErrorCode {
  if (originalError instanceof ForbiddenError) return 'FORBIDDEN';
  if (originalError instanceof InputError) return 'BAD_USER_INPUT';
  return path ? 'INTERNAL' : 'BAD_REQUEST';
}

function shown(error: GraphQLError): GraphQLFormattedError {
  const code = codeOf(error);
  const message = code === 'INTERNAL' ? FAULT_MESSAGE : error.message;
  return {
    message,
    locations: error.locations,
    path: error.path,
    extensions: { code, cluster: error.extensions.cluster },
  };
}

function omissionError(cluster: string, originalError: Error): GraphQLError {
  const options = { originalError, path: ['clusters'], extensions: { cluster } };
  return new GraphQLError(`Cluster "${cluster}" is left out. ${originalError.message}`, options);
}

/** No item of `clusters` may be null, so a failure in one would take all the data. It is asked again without that one. */
async function executeSparing(request: ExecutionArgs, context: Context): Promise<ExecutionResult> {
  for (;;) {
    const result = await execute(request);
    const fatal = result.data === null && !context.allowance.refusal ? result.errors?.at(-1) : undefined;
    const index = fatal?.path?.[1];
    if (!fatal || typeof index !== 'number' || !context.omit(index, fatal.originalError ?? fatal)) return result;
  }
}

function answerOf({ data, errors }: ExecutionResult, { allowance, omissions, blindSpots }: Context): Answer {
  if (allowance.refusal) return refusal('LIMIT_EXCEEDED', allowance.refusal.message);
  const all = [...(errors ?? []), ...Array.from(omissions, ([cluster, error]) => omissionError(cluster, error))];
  const told = all.length > 0 ? all.slice(0, MOST_ERRORS) : undefined;
  const extensions = blindSpots.size > 0 ? { blindSpots: [...blindSpots] } : undefined;
  const response = JSON.stringify({ errors: told?.map(shown), data, extensions });
  if (response.length > LIMITS.answerBytes)
    return refusal('LIMIT_EXCEEDED', `The answer is over ${formatBytes(LIMITS.answerBytes)}. Ask for smaller pages.`);
  const faults = told?.filter((error) => codeOf(error) === 'INTERNAL').map((error) => error.stack ?? error.message);
  return { responses: [response], code: told?.[0] && codeOf(told[0]), faults };
}

/** Answers GraphQL on the calling thread. It keeps nothing of a request or a subscription once it has answered. */
export class Engine {
  readonly schema: GraphQLSchema = createSchema();
  private readonly documents = new Map<string, DocumentNode>();
  private readonly validator = new Validator(this.schema, MOST_ERRORS);

  constructor(
    private readonly clusters: Clusters,
    private readonly settings: QuerySettings = {},
  ) {}

  async answer({ query, variables, operationName, cursor, onlyIfLight, caller }: Question): Promise<Answer> {
    const document = this.documents.get(query) ?? this.checked(query);
    if ('responses' in document) return document;
    if (onlyIfLight && isHeavy(document, this.schema)) return { responses: [], isHeavy: true };
    const endMs = performance.now() + PULL_MS;
    let bytes = 0;
    const feed: Feed = { cursor, next: 'ended', hasRoom: () => bytes < PULL_BYTES && performance.now() < endMs };
    const context = new Context(this.clusters, this.settings, feed, caller);
    const request = { schema: this.schema, document, operationName, variableValues: variables, contextValue: context };
    const answer = await this.run(request, context, (response) => {
      bytes += response.length;
    });
    return context.undecided.size > 0 ? { ...answer, undecided: [...context.undecided.values()] } : answer;
  }

  private async run(request: ExecutionArgs, context: Context, onEvent: (response: string) => void): Promise<Answer> {
    const { feed } = context;
    const responses: string[] = [];
    const operation = getOperationAST(request.document, request.operationName)?.operation;
    if (operation === 'mutation') return refusal('BAD_REQUEST', 'The twin only reads: it has no mutations.');
    if (operation !== 'subscription') return answerOf(await executeSparing(request, context), context);

    const events = await subscribe(request);
    if (!(Symbol.asyncIterator in events)) return answerOf(events, context);
    for await (const event of endingInError(events)) {
      const answer = answerOf(event, context);
      responses.push(...answer.responses);
      onEvent(answer.responses[0] ?? '');
      if (answer.code) return { ...answer, responses, feed: { next: 'ended' } };
    }
    return { responses, feed: { cursor: feed.cursor, next: feed.next } };
  }

  private checked(query: string): DocumentNode | Answer {
    let document: DocumentNode | undefined;
    try {
      document = parse(query, { maxTokens: LIMITS.tokens });
      checkDocumentSize(document);
    } catch (error) {
      if (error instanceof RangeError) return refusal('LIMIT_EXCEEDED', 'The query is nested too deeply.');
      if (!(error instanceof GraphQLError)) throw error;
      if (document) return refusal('LIMIT_EXCEEDED', error.message);
      return error.message.includes(`${LIMITS.tokens} tokens`)
        ? refusal('LIMIT_EXCEEDED', `The query has over ${LIMITS.tokens} tokens. Pass large values as variables.`)
        : invalid([error]);
    }
    const errors = this.validator.errorsIn(document);
    if (errors.length > 0) return invalid(errors);
    if (this.documents.size === MOST_CACHED_DOCUMENTS) this.documents.clear();
    if (query.length <= LONGEST_CACHED_QUERY) this.documents.set(query, document);
    return document;
  }
}

function invalid(errors: readonly GraphQLError[]): Answer {
  return { responses: [JSON.stringify({ errors: errors.map(shown) })], code: 'BAD_REQUEST' };
}

/** graphql-js lets a source's own failure escape. A subscriber should get it as its last response. */
async function* endingInError(events: AsyncIterable<ExecutionResult>): AsyncGenerator<ExecutionResult> {
  try {
    yield* events;
  } catch (error) {
    const originalError = error as Error;
    yield { errors: [new GraphQLError(originalError.message, { originalError, path: [] })] };
  }
}
