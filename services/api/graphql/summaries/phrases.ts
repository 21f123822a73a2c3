import type { Labels } from '../../../kube/index.js';

/** What a summary may say. Those that do not apply are false or undefined. */
export type Phrases = readonly (string | false | undefined)[];

export function moved(before: unknown, after: unknown, noun: string = ''): string | false {
  return before !== after && `${noun} ${before ?? 'none'} → ${after ?? 'none'}`.trim();
}

export function addedAndRemoved(noun: string, before: readonly string[] = [], after: readonly string[] = []): string[] {
  const [had, has] = [new Set(before), new Set(after)];
  return [
    ...after.filter((item) => !had.has(item)).map((item) => `${noun} ${item} added`),
    ...before.filter((item) => !has.has(item)).map((item) => `${noun} ${item} removed`),
  ];
}

export function labelPhrases(before: Labels, after: Labels): Phrases {
  return [...new Set([...Object.keys(before), ...Object.keys(after)])].map((key) => {
    if (!Object.hasOwn(before, key)) return `label ${key}=${after[key]} added`;
    return Object.hasOwn(after, key) ? moved(before[key], after[key], `label ${key}`) : `label ${key} removed`;
  });
}

export function withReason(phrase: string, reason: string | undefined): string {
  return reason ? `${phrase} (${reason})` : phrase;
}
