import type { IncomingMessage } from 'node:http';
import { REDACTED } from '../../kube/index.js';
import type { Caller } from '../access/caller.js';
import { type Answer, type Answerer, type Asked, refusal } from '../question.js';
import { bearerIn } from './access.js';
import { PROXY_SECRET_HEADER, Refusal, type Visitor } from './gate.js';

/** A line of the access log. */
export interface Access {
  readonly caller?: string;
  readonly door: string;
  readonly address?: string;
  readonly asked: string;
  readonly variables?: string;
  readonly outcome: string;
}

/** One HTTP request, from someone who was let in. */
export interface Visit {
  readonly visitor: Visitor;
  note(access: Pick<Access, 'caller' | 'asked' | 'variables' | 'outcome'>): void;
}

/** A right can bring objects into view that need rights of their own. */
const MOST_ASKINGS = 5;
const LONGEST_NOTE = 2000;
const TOKEN_PARAMETER = /([?&][\w-]*(?:token|authorization|secret)=)[^&]*/gi;
/** A manifest may hold secrets. */
const INLINE_MANIFEST = /\b(apply|manifest)\s*:\s*[^\s$].*/s;
const NAMING_VARIABLE =
  /^(?:cluster|namespace|name|kinds?|nodes?|workload|service|selector|text|id|finding|at|since|from|to|time|sequence|of|filter|pod)$/;

function wordsOf(question: Asked): Pick<Access, 'asked' | 'variables'> {
  if (!('query' in question)) return { asked: `${question.method} ${question.url}` };
  const asked = question.query.replace(INLINE_MANIFEST, '$1: …').replace(/\s+/g, ' ').trim();
  const named = (key: string, value: unknown): unknown =>
    /^\d*$/.test(key) || NAMING_VARIABLE.test(key) ? value : '…';
  return { asked, variables: question.variables ? JSON.stringify(question.variables, named) : undefined };
}

function outcomeOf({ code, head }: Answer): string {
  return code ?? (head && head.status >= 400 ? String(head.status) : 'OK');
}

export function visitOf(
  { headers, socket }: IncomingMessage,
  visitor: Visitor,
  door: string,
  log?: (access: Access) => void,
): Visit {
  const secrets = [bearerIn(headers), headers[PROXY_SECRET_HEADER]].flatMap((secret) => secret || []);
  // A client can put its token into the address or the query as well.
  const fit = (text: string): string =>
    secrets
      .reduce((rest, secret) => rest.replaceAll(secret, REDACTED), text.replace(TOKEN_PARAMETER, `$1${REDACTED}`))
      .slice(0, LONGEST_NOTE);
  return {
    visitor,
    note: ({ caller, asked, variables, outcome }): void =>
      log?.({
        caller,
        door,
        address: socket.remoteAddress,
        asked: fit(asked),
        variables: variables && fit(variables),
        outcome,
      }),
  };
}

/** The only way from a door to an answer: it puts the caller, as of now, on every question and every pull. */
export function answererFor({ visitor, note }: Visit, answerer: Answerer): Answerer {
  async function answerAs(question: Asked, abandoned?: AbortSignal): Promise<[Answer, Caller]> {
    for (let askings = 1; ; askings++) {
      const caller = await visitor.caller();
      const answer = await answerer.answer({ ...question, caller }, abandoned);
      const { undecided = [] } = answer;
      if (undecided.length === 0 || askings === MOST_ASKINGS || !(await visitor.decide?.(undecided)))
        return [answer, caller];
    }
  }
  return {
    async answer(question, abandoned): Promise<Answer> {
      const [answer, { name }] = await answerAs(question, abandoned).catch((error): [Answer, Caller] => {
        if (!(error instanceof Refusal)) throw error;
        return [refusal(error.code, error.message), { name: error.callerName }];
      });
      if (!question.cursor || answer.code) note({ caller: name, ...wordsOf(question), outcome: outcomeOf(answer) });
      return answer;
    },
    admit: answerer.admit?.bind(answerer),
    untilGrown: answerer.untilGrown?.bind(answerer),
  };
}
