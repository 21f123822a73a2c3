import type { Options, Values } from './option.js';

export interface Invocation<Of extends Options> {
  readonly options: Values<Of>;
  /** The words that are no options. */
  readonly operands: readonly string[];
  /** The options on the command line itself, in their order there. */
  readonly flags: readonly { readonly name: keyof Of & string; readonly text?: string }[];
}

export interface Action<Of extends Options = Options> {
  readonly description: string;
  /** Other names, for a command in a group. */
  readonly aliases?: readonly string[];
  /** `{'<workload>': 'as deploy/web', '[paths...]': 'files to read'}`. */
  readonly operands?: Readonly<Record<string, string>>;
  readonly options: Of;
  /** Whole command lines, each under what it does. */
  readonly examples: Readonly<Record<string, string>>;
  /** It fails by throwing: UsageError gives status 2, and InputError status 1 with no stack. */
  run(invocation: Invocation<Of>): Promise<void>;
}

export interface Group {
  readonly description: string;
  readonly commands: Readonly<Record<string, Action>>;
}

/** One that is both runs by itself when its first operand names none of its commands. */
export type Command = Action | Group | (Action & Group);

/** Gives `run` the types of its options. */
export function defineCommand<const Of extends Options>(action: Action<Of>): Action {
  return action as unknown as Action;
}
