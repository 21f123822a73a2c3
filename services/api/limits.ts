import { InputError, MIB } from '../kube/index.js';

/** docs/limits.md states each of these. */
export const LIMITS = {
  bodyBytes: MIB,
  tokens: 5000,
  depth: 20,
  aliases: 100,
  fields: 1000,
  pageSize: 10_000,
  simulationSteps: 100,
  values: 1_000_000,
  valuesPerManifest: 100,
  answerBytes: 64 * MIB,
} as const;

const SIZE_ARGUMENTS = ['first', 'last'] as const;

/** What one request has used, over all its aliases and fragments. Only values count here, so variables cannot hide. */
export class Allowance {
  /** Set once the request has gone past a limit: the whole of it is then refused. */
  refusal: InputError | undefined;
  private values = 0;
  private steps = 0;

  spendValues(count: number): void {
    this.values += count;
    if (this.values > LIMITS.values)
      this.refusal ??= new InputError(
        `The answer would hold over ${LIMITS.values} values. Ask for smaller pages or fewer fields.`,
      );
    if (this.refusal) throw this.refusal;
  }

  checkArguments(given: Readonly<Record<string, unknown>>): void {
    for (const name of SIZE_ARGUMENTS) {
      const size = given[name];
      if (typeof size === 'number' && (size < 0 || size > LIMITS.pageSize))
        this.refusal ??= new InputError(`"${name}" must be from 0 to ${LIMITS.pageSize}, not ${size}.`);
    }
    if (Array.isArray(given.steps)) this.steps += given.steps.length;
    if (this.steps > LIMITS.simulationSteps)
      this.refusal ??= new InputError(`A request may simulate at most ${LIMITS.simulationSteps} steps.`);
    if (this.refusal) throw this.refusal;
  }
}
