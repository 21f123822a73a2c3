/** A figure for each node, which depends on nothing but that node and its pods. */
interface LoadTable {
  readonly values: Int32Array;
  /** How many changes it has taken in. */
  seen: number;
}

const MOST_TABLES = 512;

/**
 * Pods that ask for the same share their verdicts and scores, and between two of them only a few nodes change. So a
 * table is worked out once, and then again only for the nodes that changed since it was last read.
 */
export class LoadTables {
  private readonly tables = new Map<string, LoadTable>();
  /** The nodes of the latest changes, in a ring. A table that is further behind is worked out afresh. */
  private readonly changed: Int32Array;
  private changes = 0;

  constructor(private readonly nodeCount: number) {
    this.changed = new Int32Array(nodeCount);
  }

  noteChange(node: number): void {
    this.changed[this.changes++ % this.nodeCount] = node;
  }

  /** `key` spells all else that `compute` reads. The values are valid until the next change. */
  read(key: string, compute: (node: number) => number): Int32Array {
    const { nodeCount, changes, changed } = this;
    let table = this.tables.get(key);
    if (!table) {
      if (this.tables.size >= MOST_TABLES) this.tables.clear();
      table = { values: new Int32Array(nodeCount), seen: Number.NEGATIVE_INFINITY };
      this.tables.set(key, table);
    }
    const { values, seen } = table;
    if (changes - seen >= nodeCount) for (let node = 0; node < nodeCount; node++) values[node] = compute(node);
    else {
      for (let change = seen, last = -1; change < changes; change++) {
        const node = changed[change % nodeCount] as number;
        if (node !== last) values[node] = compute(node);
        last = node;
      }
    }
    table.seen = changes;
    return values;
  }
}
