import type { Ref } from '../kube/index.js';
import type { Tables } from './tables.js';

/** Numbers each kind in each namespace, so that the row of an object need not spell them out. */
export class Collections {
  private readonly ids = new Map<string, number>();

  constructor(private readonly tables: Tables) {}

  /** Stores the collection if it is new. */
  idOf({ kind, namespace = '' }: Ref): number {
    const key = `${kind}/${namespace}`;
    let id = this.ids.get(key);
    if (id === undefined) {
      this.tables.run('INSERT OR IGNORE INTO collections VALUES (NULL, ?, ?)', kind, namespace);
      const sql = 'SELECT collection FROM collections WHERE kind = ? AND namespace = ?';
      id = this.tables.column<number>(sql, kind, namespace)[0] as number;
      this.ids.set(key, id);
    }
    return id;
  }

  keepOnly(ids: ReadonlySet<number>): void {
    const sql = 'DELETE FROM collections WHERE collection NOT IN (SELECT value FROM json_each(?))';
    this.tables.run(sql, JSON.stringify([...ids]));
    this.ids.clear();
  }
}
