import { randomUUID } from 'node:crypto';
import type { Database } from 'better-sqlite3';
import { migrationsFolder, openDatabase } from '../log/index.js';
import type { Alert, Notice } from './alert.js';
import type { Message } from './channels/channel.js';
import type { Update } from './ledger.js';

export const ALERTS_FILE = 'alerts.sqlite';

export function newMessageId(): string {
  return `msg_${randomUUID().replaceAll('-', '')}`;
}

/** What each receiver knows to be firing, and what it has yet to be told. The two change in one transaction. */
export class AlertStore {
  private readonly database: Database;

  constructor(path: string) {
    this.database = openDatabase(path, migrationsFolder('alerts'), { synchronous: 'FULL' });
  }

  firing(receiver: string, cluster: string): Alert[] {
    return this.column<string>('SELECT alert FROM firing WHERE receiver = ? AND cluster = ?', receiver, cluster).map(
      (text) => JSON.parse(text),
    );
  }

  followedMs(cluster: string): number | undefined {
    return this.column<number>('SELECT time_ms FROM followed WHERE cluster = ?', cluster)[0];
  }

  save(cluster: string, updates: readonly Update[], followedMs: number | undefined, nowMs: number): void {
    const advance = this.database.prepare('INSERT OR REPLACE INTO followed VALUES (?, ?)');
    const keep = this.database.prepare('INSERT OR REPLACE INTO firing VALUES (?, ?, ?, ?)');
    const forget = this.database.prepare('DELETE FROM firing WHERE receiver = ? AND cluster = ? AND finding_id = ?');
    const queue = this.database.prepare('INSERT INTO notices (receiver, queued_ms, notice) VALUES (?, ?, ?)');
    const saveAll = this.database.transaction(() => {
      if (followedMs !== undefined) advance.run(cluster, followedMs);
      for (const { receiver, alert, notice } of updates) {
        if (notice && notice.status !== 'firing') forget.run(receiver, alert.cluster, alert.id);
        else keep.run(receiver, alert.cluster, alert.id, JSON.stringify(alert));
        if (notice) queue.run(receiver, nowMs, JSON.stringify(notice));
      }
    });
    saveAll.immediate();
  }

  /** The message that was last tried, or else a new one of the oldest notices. */
  nextMessage(receiver: string, mostNotices: number): Message | undefined {
    const [tried] = this.column<string | null>(
      'SELECT message_id FROM notices WHERE receiver = ? ORDER BY position LIMIT 1',
      receiver,
    );
    if (tried === undefined) return undefined;
    const id = tried ?? newMessageId();
    if (!tried)
      this.database
        .prepare(
          'UPDATE notices SET message_id = ? WHERE position IN (SELECT position FROM notices WHERE receiver = ? ORDER BY position LIMIT ?)',
        )
        .run(id, receiver, BigInt(mostNotices));
    const texts = this.column<string>(
      'SELECT notice FROM notices WHERE receiver = ? AND message_id = ? ORDER BY position',
      receiver,
      id,
    );
    return { id, notices: texts.map((text): Notice => JSON.parse(text)) };
  }

  remove(receiver: string, messageId: string): void {
    this.database.prepare('DELETE FROM notices WHERE receiver = ? AND message_id = ?').run(receiver, messageId);
  }

  /** Returns how many notices it dropped. */
  expire(receiver: string, beforeMs: number): number {
    return this.database.prepare('DELETE FROM notices WHERE receiver = ? AND queued_ms < ?').run(receiver, beforeMs)
      .changes;
  }

  pending(receiver: string): number {
    return this.column<number>('SELECT count(*) FROM notices WHERE receiver = ?', receiver)[0] ?? 0;
  }

  close(): void {
    this.database.close();
  }

  private column<Value>(sql: string, ...parameters: string[]): Value[] {
    return this.database
      .prepare<string[], Value>(sql)
      .pluck()
      .all(...parameters);
  }
}
