// One history through a real broker on loopback, beside the same history with no Kafka.
import { join } from 'node:path';
import { DataFolder, followTopic, KafkaLog, type LogRecord, type LogWriter, SqliteLog } from '../services/log/index.js';
import { Broker } from '../test/support/kafka.js';
import { scratchFolder, startTwin, TWIN_MAIN } from '../test/support/twin.js';
import { until } from '../test/support/waiting.js';
import { historyFile } from './histories/histories.js';
import { medianOf, millisecondsOf, report, runNode } from './measure.js';

const RECORDS_AN_APPEND = 200;
const BATCHES = 100;
const SINGLE_APPENDS = 200;

/** From a file to answers. Through Kafka that is the publishing, and then a new replica's start and catching up. */
async function importFigures(broker: Broker): Promise<string> {
  const importing = [TWIN_MAIN, 'import', await historyFile('usual'), '--cluster', 'usual'];
  const data = scratchFolder();
  const embeddedMs = (await runNode([...importing, '--data', data])).ms;
  const { sequence } = DataFolder.forReading(data).readLog('usual').last()!;
  const publishMs = (await runNode([...importing, '--kafka', broker.address])).ms;
  const startedAt = performance.now();
  const replica = await startTwin(['serve', '--kafka', broker.address, '--follow', 'usual', '--data', scratchFolder()]);
  await until(
    'the replica',
    async () => (await replica.response('{ cluster { sequence } }')).data?.cluster.sequence === sequence,
  );
  const followMs = performance.now() - startedAt;
  await replica.stop();
  const rate = (ms: number) => sequence / (ms / 1000);
  const embedded: [string, number] = ['embedded import', rate(embeddedMs)];
  report('`import --kafka`, usual', rate(publishMs), 'records/s', embedded);
  report('a new replica until all is queryable, usual', rate(followMs), 'records/s', embedded);
  report('both, one after the other', rate(publishMs + followMs), 'records/s', embedded);
  return data;
}

/** As a watch appends: each batch is durable before the next. `arrival` resolves once a sequence is in the last log. */
async function appendTimes(log: LogWriter, records: LogRecord[], arrival: (sequence: number) => Promise<void>) {
  const take = (count: number) => records.slice(log.last()?.sequence ?? 0).slice(0, count);
  const batchesMs = await millisecondsOf(async () => {
    for (let batch = 0; batch < BATCHES; batch++) await log.append(take(RECORDS_AN_APPEND));
    await arrival(log.last()!.sequence);
  });
  const singleMs = await medianOf(SINGLE_APPENDS, () => {
    const single = take(1);
    return millisecondsOf(() => log.append(single).then(() => arrival(single[0]!.sequence)));
  });
  return { rate: (BATCHES * RECORDS_AN_APPEND) / (batchesMs / 1000), singleMs };
}

async function appendFigures(broker: Broker, data: string): Promise<void> {
  const source = DataFolder.forReading(data).readLog('usual');
  const records: LogRecord[] = [];
  while (records.length < BATCHES * RECORDS_AN_APPEND + SINGLE_APPENDS)
    records.push(...source.read(records.length, 1000));
  const newLog = () => SqliteLog.open(join(scratchFolder(), 'log.sqlite'), 'live');
  const embedded = await appendTimes(newLog(), records, async () => {});

  const [topic, replica] = [await KafkaLog.open(broker.settings(), 'live'), newLog()];
  const stopping = new AbortController();
  let wake = () => {};
  const following = followTopic(broker.settings(), 'live', replica, {
    signal: stopping.signal,
    onAppended: () => wake(),
    onStatus() {},
  });
  const through = await appendTimes(topic, records, async (sequence) => {
    while ((replica.last()?.sequence ?? 0) < sequence) {
      await new Promise<void>((resolve) => {
        wake = resolve;
      });
    }
  });
  stopping.abort();
  await Promise.all([following, topic.close()]);
  report(`appends of ${RECORDS_AN_APPEND} records, into a replica's log`, through.rate, 'records/s', [
    'embedded',
    embedded.rate,
  ]);
  report("one append until it is in a replica's log, median", through.singleMs, 'ms', ['embedded', embedded.singleMs]);
}

export async function kafkaFigures(): Promise<void> {
  const broker = await Broker.start();
  try {
    await appendFigures(broker, await importFigures(broker));
  } finally {
    await broker.stop();
  }
}
