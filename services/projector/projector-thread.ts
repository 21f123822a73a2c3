import { on } from 'node:events';
import { type MessagePort, parentPort, workerData } from 'node:worker_threads';
import { Block, decompress, SqliteLogReader } from '../log/index.js';
import { Projector } from './projector.js';
import type { Order, ThreadOptions } from './threaded-projector.js';

const port = parentPort as MessagePort;
const { logPath, ...options }: ThreadOptions = workerData;
const log = SqliteLogReader.openReadonly(logPath);
const projector = Projector.open({ ...options, log });

async function foldBlocks(): Promise<void> {
  for await (const [order] of on(port, 'message') as AsyncIterable<[Order]>) {
    if (order === 'keep') return;
    projector.followBlock(new Block(decompress(order)));
    port.postMessage('folded');
  }
}

try {
  projector.catchUp();
  await projector.atomically(foldBlocks);
  projector.catchUp();
} catch (error) {
  // As a plain Error: one of SQLite's would reach the other thread without its message.
  throw new Error(`The history could not be written: ${(error as Error).message}`);
} finally {
  projector.close();
  log.close();
  port.close();
}
