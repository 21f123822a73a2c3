import { formatBytes, InputError } from '../../kube/index.js';
import { MOST_NESTING } from '../record/normalise.js';
import { MOST_OBJECT_CHARACTERS } from './limits.js';

/** A fault at a line of a file whose name the thrower does not know. */
export class LineError extends InputError {
  constructor(
    readonly line: number,
    message: string,
  ) {
    super(message);
  }
}

/** A fault whose message names its file. */
export class FileError extends InputError {
  constructor(file: string, line: number | undefined, message: string) {
    super(`${file}${line === undefined ? '' : `:${line}`}: ${message}`);
  }
}

export const TOO_LARGE: string = `an object or a line is larger than the limit of ${formatBytes(MOST_OBJECT_CHARACTERS)}`;

export const REFUSALS: Readonly<Record<'malformed' | 'too deep', string>> = {
  malformed: 'an object needs "kind" and "metadata.name"',
  'too deep': `an object is nested deeper than the limit of ${MOST_NESTING} levels`,
};

export const USABLE_DUMP = 'kubectl get nodes,pods,deploy,rs,sts,ds,pdb,svc,events -A -o json > dump.json';

/** Gives a fault in the input its place. Any other error passes as it is. */
export function located(error: unknown, file: string, line: number): unknown {
  if (error instanceof FileError || !(error instanceof InputError)) return error;
  return new FileError(file, error instanceof LineError ? error.line : line, error.message);
}
