export type Lookup<Value> = Pick<ReadonlyMap<string, Value>, 'get' | 'has'>;

interface Entry<Value> {
  readonly sequence: number;
  readonly value: Value;
}

/** A map that is written in the order of the log, and can be read as it was at any sequence. */
export class DatedMap<Value> {
  private readonly entries = new Map<string, Entry<Value>[]>();

  set(key: string, value: Value, sequence: number): void {
    const entry = { sequence, value };
    if (!this.entries.get(key)?.push(entry)) this.entries.set(key, [entry]);
  }

  at(upTo: number): Lookup<Value> {
    const entryOf = (key: string): Entry<Value> | undefined =>
      this.entries.get(key)?.findLast(({ sequence }) => sequence <= upTo);
    return { get: (key): Value | undefined => entryOf(key)?.value, has: (key): boolean => entryOf(key) !== undefined };
  }
}
