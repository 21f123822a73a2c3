import Sqlite from 'better-sqlite3';

export function withSql<Result>(path: string, work: (database: Sqlite.Database) => Result): Result {
  const database = new Sqlite(path);
  try {
    return work(database);
  } finally {
    database.close();
  }
}

/** Flips one bit in a sealed segment, as a failing disk would, and returns the sequences that it holds. */
export function damageSegment(logPath: string, index: number): { first: number; last: number } {
  return withSql(logPath, (database) => {
    const { first, last, data }: any = database
      .prepare(
        'SELECT first_sequence AS first, last_sequence AS last, data FROM segments ORDER BY last LIMIT 1 OFFSET ?',
      )
      .get(index);
    data[data.length >> 1] ^= 1;
    database.prepare('UPDATE segments SET data = ? WHERE last_sequence = ?').run(data, last);
    return { first, last };
  });
}
