import { isoOf } from '../../../kube/index.js';

export const DATE: string = String.raw`\w{3}, \d\d? \w{3} \d{4} \d\d:\d\d:\d\d [+-]\d{4}`;
const WHOLE_DATE = new RegExp(`^${DATE}$`);

export function timeOf(text: string | undefined): string | undefined {
  const timeMs = text && WHOLE_DATE.test(text) && !/ 0001 /.test(text) ? Date.parse(text) : Number.NaN;
  return timeMs > 0 ? isoOf(timeMs).replace('.000Z', 'Z') : undefined;
}

export function pairsOf(texts: readonly string[], separator: RegExp): Record<string, string> {
  return Object.fromEntries(
    texts.flatMap((text) => {
      const match = separator.exec(text);
      return match ? [[text.slice(0, match.index), text.slice(match.index + match[0].length)]] : [];
    }),
  );
}

export function labelsOf(texts: readonly string[]): Record<string, string> {
  return pairsOf(
    texts.flatMap((text) => text.split(',')),
    /=/,
  );
}

/** Only the plain ones: kubectl cuts and wraps the rest. */
export function annotationsOf(texts: readonly string[]): Record<string, string> {
  return pairsOf(
    texts.filter((text) => /^[\w.-]+\/[\w.-]+(?:=|: )[\w./-]+$/.test(text)),
    /=|: /,
  );
}
