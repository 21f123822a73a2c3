import { hash } from 'node:crypto';
import {
  type Difference,
  differencesBetween,
  type FieldChange,
  type Fields,
  type PathStep,
  pathOf,
} from '../../kube/index.js';

const DIGEST_CHARACTERS = 12;

/** For memory only: a stored digest would let a short password be guessed. */
export function digestOf(text: string): string {
  return hash('sha1', text, 'base64').slice(0, DIGEST_CHARACTERS);
}

export interface HiddenValue {
  readonly steps: readonly PathStep[];
  readonly digest: string;
}

/** What redaction took out. Even the keys of a Secret are hidden, so its data counts as one value. */
export function hiddenValuesOf(kind: string, literalJson: string, redacted: Fields): HiddenValue[] {
  if (kind !== 'Secret' && JSON.stringify(redacted) === literalJson) return [];
  const literal: Fields = JSON.parse(literalJson);
  const { data, stringData } = literal;
  const taken: readonly Omit<Difference, 'to'>[] =
    kind === 'Secret' ? [{ steps: ['data'], from: [data, stringData] }] : differencesBetween(literal, redacted);
  return taken.map(({ steps, from }) => ({ steps, digest: digestOf(`${pathOf(steps)}=${JSON.stringify(from)}`) }));
}

/** One text, which takes far less memory than a set. */
export function joinDigests(values: readonly HiddenValue[]): string {
  return values.map(({ digest }) => digest).join(' ');
}

export function valuesNotAmong(values: readonly HiddenValue[], joinedDigests: string): HiddenValue[] {
  const known = new Set(joinedDigests.split(' '));
  return values.filter(({ digest }) => !known.has(digest));
}

/** One change at the longest path that they share. */
export function doubtAbout([first, ...rest]: readonly HiddenValue[]): FieldChange[] {
  if (!first) return [];
  const differs = first.steps.findIndex((step, depth) =>
    rest.some(({ steps }) => pathOf(steps.slice(depth, depth + 1)) !== pathOf([step])),
  );
  const path = pathOf(differs < 0 ? first.steps : first.steps.slice(0, differs));
  return [{ path, type: 'changed', hidden: true, unsure: true }];
}
