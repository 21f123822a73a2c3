export const EXIT = { success: 0, failure: 1, wrongCall: 2, conditionMet: 3 } as const;

/** The command line, a variable or the configuration file is wrong. It ends the command with status 2. */
export class UsageError extends Error {
  override readonly name: string = 'UsageError';
}
