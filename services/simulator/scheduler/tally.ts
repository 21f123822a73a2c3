import { compareText } from '../../kube/index.js';

/** How many nodes gave each reason. */
export class Tally {
  // Thousands of nodes share a handful of lists, which a search by identity finds faster than a map would.
  private readonly entries: { readonly reasons: readonly string[]; nodes: number }[] = [];

  add(reasons: readonly string[], nodes: number = 1): void {
    for (let at = 0; at < this.entries.length; at++) {
      const entry = this.entries[at];
      if (entry?.reasons !== reasons) continue;
      entry.nodes += nodes;
      return;
    }
    if (nodes > 0) this.entries.push({ reasons, nodes });
  }

  /** In the scheduler's words, and in its order: as text, so that 10 comes before 2. */
  toString(): string {
    const nodesByReason = new Map<string, number>();
    for (const { reasons, nodes } of this.entries)
      for (const reason of reasons) nodesByReason.set(reason, (nodesByReason.get(reason) ?? 0) + nodes);
    return [...nodesByReason]
      .map(([reason, nodes]) => `${nodes} ${reason}`)
      .sort(compareText)
      .join(', ');
  }
}
