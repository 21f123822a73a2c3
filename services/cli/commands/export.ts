import { once } from 'node:events';
import { type Command, defineCommand } from '../command.js';
import { AT, SINCE } from '../reading.js';
import { CLUSTER, DATA } from '../settings/core.js';
import { storedClusters } from '../stored-clusters.js';
import { printable } from '../terminal.js';

const CHUNK_CHARACTERS = 2 ** 16;

async function write(lines: Iterable<string>): Promise<void> {
  const { stdout } = process;
  let chunk = '';
  for (const line of lines) {
    chunk += `${stdout.isTTY ? printable(line) : line}\n`;
    if (chunk.length < CHUNK_CHARACTERS) continue;
    if (!stdout.write(chunk)) await once(stdout, 'drain');
    chunk = '';
  }
  stdout.write(chunk);
}

const command: Command = defineCommand({
  description:
    'Write the log to stdout as JSON lines that "twin import" reads. A slice starts with the objects that were alive ' +
    'then. It works beside a running server.',
  options: {
    data: DATA,
    cluster: { ...CLUSTER, description: 'only this cluster; else all' },
    since: SINCE,
    at: AT,
  },
  examples: {
    'The last two hours, for a colleague': 'twin export --cluster prod --since 2h | gzip > incident.jsonl.gz',
    'One night': 'twin export --since 2026-03-01T22:00:00Z --at 2026-03-02T06:00:00Z > night.jsonl',
  },
  async run({ options: { data, cluster, since, at } }): Promise<void> {
    const [{ DataFolder }, { exportLines }] = await Promise.all([
      import('../../log/index.js'),
      import('../../ingester/index.js'),
    ]);
    const folder = DataFolder.forReading(data);
    for (const name of storedClusters(folder, cluster)) {
      const log = folder.readLog(name);
      try {
        await write(exportLines(log, name, { since, at }));
      } finally {
        log.close();
      }
    }
  },
});

export default command;
