import { DataFolder, type LogRecord, SqliteLog } from '../../services/log/index.js';

/** Adds quiet records, so that making the history again takes many steps. Returns the last sequence. */
export async function lengthen(data: string, cluster: string, count: number) {
  const log = SqliteLog.open(DataFolder.forReading(data).logPath(cluster), cluster);
  const { sequence, timeMs } = log.last()!;
  const notes = Array.from(
    { length: count },
    (_, index): LogRecord => ({ sequence: sequence + index + 1, timeMs, type: 'WATCHING' }),
  );
  await log.atomically(() => log.append(notes));
  log.close();
  return sequence + count;
}
