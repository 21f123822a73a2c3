/** A fault in what the caller asked for. Its message is shown as it is: it says what was wrong and what would be right. */
export class InputError extends Error {
  override readonly name: string = 'InputError';
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
