export interface PassedOver {
  /** Singular: `file`, `object`, `line`. */
  readonly unit: string;
  readonly reason: string;
  readonly count: number;
  /** The first few. */
  readonly examples: readonly string[];
}

const MOST_EXAMPLES = 3;
const MOST_QUOTES = 5;
const LONGEST_QUOTE = 300;

export function increment(counts: Map<string, number>, key: string): void {
  counts.set(key, (counts.get(key) ?? 0) + 1);
}

/** What an import read and what it passed over, for its summary. */
export class Tally {
  readonly filesByFormat: Map<string, number> = new Map();
  readonly objectsByKind: Map<string, number> = new Map();
  readonly warnings: Set<string> = new Set();
  private quotedCount: number = 0;
  private readonly passed: Map<string, PassedOver & { count: number; examples: string[] }> = new Map();

  passOver(unit: string, reason: string, example?: string, count: number = 1): void {
    const key = `${unit} ${reason}`;
    const entry = this.passed.get(key) ?? { unit, reason, count: 0, examples: [] };
    this.passed.set(key, entry);
    entry.count += count;
    if (example && entry.examples.length < MOST_EXAMPLES && !entry.examples.includes(example)) {
      entry.examples.push(example);
    }
  }

  /** An error that kubectl wrote into a dump says what the dump lacks. */
  quote(place: string, error: string): void {
    if (this.quotedCount++ < MOST_QUOTES)
      this.warnings.add(`${place}: kubectl reported: ${error.slice(0, LONGEST_QUOTE)}`);
  }

  passOverKind(kind: unknown): void {
    this.passOver('object', 'kinds that are not recorded', typeof kind === 'string' ? kind.slice(0, 63) : undefined);
  }

  get passedOver(): PassedOver[] {
    return [...this.passed.values()];
  }
}
