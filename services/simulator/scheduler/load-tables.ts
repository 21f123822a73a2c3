/** Something about each node, which depends on nothing but that node and its pods. */
interface LoadTable {
  readonly values: unknown;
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
    const update = (values: Int32Array, node: number): void => {
      values[node] = compute(node);
    };
    return this.follow(key, () => new Int32Array(this.nodeCount), update);
  }

  /** The same for a table of any form. */
  follow<Values>(key: string, make: () => Values, update: (values: Values, node: number) => void): Values {
    const { nodeCount, changes, changed } = this;
    let table = this.tables.get(key);
    if (!table) {
      if (this.tables.size >= MOST_TABLES) this.tables.clear();
      table = { values: make(), seen: Number.NEGATIVE_INFINITY };
      this.tables.set(key, table);
    }
    const values = table.values as Values;
    if (changes - table.seen >= nodeCount) for (let node = 0; node < nodeCount; node++) update(values, node);
    else {
      for (let change = table.seen, last = -1; change < changes; change++) {
        const node = changed[change % nodeCount] as number;
        if (node !== last) update(values, node);
        last = node;
      }
    }
    table.seen = changes;
    return values;
  }
}
