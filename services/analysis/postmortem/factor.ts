import type { Dossier } from './dossier.js';
import type { Story } from './stories.js';

/** A circumstance that the record shows, in plain text. */
export interface Factor {
  /** Without it the trigger would have done no harm. */
  readonly cause?: string;
  readonly worse?: string;
  /** Commands stand between backticks. */
  readonly prevention?: string;
}

export type FactorFinder = (dossier: Dossier, story: Story) => Factor[];

/** `one` for a single thing, else `many`. */
export function agreeing(things: readonly unknown[], one: string, many: string): string {
  return things.length === 1 ? one : many;
}
