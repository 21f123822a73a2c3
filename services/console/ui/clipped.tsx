import type { VNode } from 'preact';

/** How many characters at each end of a name tell nothing. */
export interface Affixes {
  readonly head: number;
  readonly tail: number;
}

/** The whole words that all the names begin with, and those that they end with. */
export function affixesOf(names: readonly string[]): Affixes | undefined {
  const [first, ...others] = names;
  if (first === undefined || others.length === 0) return undefined;
  const breaks = [...first.matchAll(/[-.]/g)].map(({ index }) => index);
  const head = breaks.findLast((at) => others.every((name) => name.startsWith(first.slice(0, at + 1)))) ?? -1;
  const end = breaks.find((at) => at > head && others.every((name) => name.endsWith(first.slice(at))));
  return { head: head + 1, tail: first.length - (end ?? first.length) };
}

/**
 * A name on one line that gives up its affixes first, and then its start. Without affixes its last word is kept, where
 * generated names differ.
 */
export function Clipped({ name, affixes }: { name: string; affixes?: Affixes }): VNode {
  const { head, tail } = affixes ?? { head: name.lastIndexOf('-') + 1, tail: 0 };
  const end = Math.max(name.length - tail, head);
  return (
    <span class="clipped-name" role="img" aria-label={name}>
      <span>{name.slice(0, head)}</span>
      <span class="telling">
        <bdi>{name.slice(head, end)}</bdi>
      </span>
      <span>{name.slice(end)}</span>
    </span>
  );
}
