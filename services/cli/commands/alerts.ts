import {
  type BacktestNotice,
  backtest,
  DEFAULT_ROUTE,
  generatedSecretPath,
  type Routed,
  receiverConfigsOf,
  receiverOf,
  sendSample,
  subjectName,
} from '../../alerter/index.js';
import { clustersInFolder } from '../../api/index.js';
import { countOf, formatTime, type History, InputError, isoOf, listOf } from '../../kube/index.js';
import { DataFolder } from '../../log/index.js';
import { type Action, type Command, defineCommand } from '../command.js';
import { UsageError } from '../exit.js';
import { option } from '../option.js';
import { OUTPUT, printResult, remark } from '../output.js';
import { type Moment, text } from '../parsers.js';
import { SINCE } from '../reading.js';
import { ALERT_OPTIONS } from '../settings/alerts.js';
import { CLUSTER, DATA } from '../settings/core.js';
import { EXTERNAL_URL, PORT } from '../settings/serving.js';
import { storedClusters } from '../stored-clusters.js';
import { table } from '../terminal.js';

const RECEIVER = option('--receiver <name>', 'only this receiver', text);

function chosen<Named extends { readonly name: string }>(
  receivers: readonly Named[],
  name: string | undefined,
): Named[] {
  const found = receivers.filter((receiver) => (name ?? receiver.name) === receiver.name);
  if (found.length > 0) return found;
  if (receivers.length > 0)
    throw new UsageError(
      `No receiver is named "${name}". There is ${listOf(
        receivers.map((each) => each.name),
        20,
      )}.`,
    );
  throw new UsageError(
    'No receiver is set up. Give --alertmanager, --webhook or --slack, or a configuration file with alerts.receivers.',
  );
}

const test: Action = defineCommand({
  description:
    'Send one sample alert to each receiver, whatever its routes. Ends with status 1 if one does not accept it.',
  options: {
    ...ALERT_OPTIONS,
    receiver: RECEIVER,
    cluster: CLUSTER,
    externalUrl: EXTERNAL_URL,
    port: PORT,
    data: DATA,
    output: OUTPUT,
  },
  examples: {
    'Try an Alertmanager': 'twin alerts test --alertmanager http://localhost:9093',
    'Try one receiver of a file': 'twin alerts test --config twin.yaml --receiver payments',
  },
  async run({ options }): Promise<void> {
    const surroundings = {
      dataDirectory: options.data,
      consoleUrl: options.externalUrl ?? `http://127.0.0.1:${options.port}`,
    };
    const configs = chosen(receiverConfigsOf(options), options.receiver);
    const receivers = configs.map((config) => receiverOf(config, surroundings));
    const generated = configs.map((config) => generatedSecretPath(config, options.data)).find(Boolean);
    if (generated) remark(`Webhooks without a secret of their own are signed with the one in ${generated}.`);
    const results = await Promise.all(
      receivers.map(async (receiver) => {
        const failure = await sendSample(receiver, options.cluster ?? 'test');
        return { receiver: receiver.name, type: receiver.type, delivered: !failure, error: failure?.reason ?? null };
      }),
    );
    await printResult(options.output, results, (rows) =>
      table(rows, {
        RECEIVER: (row) => row.receiver,
        TYPE: (row) => row.type,
        RESULT: (row) => row.error ?? 'delivered',
      }),
    );
    const failed = results.filter(({ delivered }) => !delivered).length;
    if (failed > 0)
      throw new InputError(`${failed} of ${countOf(results.length, 'receiver')} did not accept the sample.`);
  },
});

function sequenceOf(history: History, since: Moment | undefined): number {
  if (!since) return history.start.sequence;
  return 'sequence' in since
    ? Math.min(since.sequence, history.position.sequence)
    : (history.positionAt(Date.parse(since.time)) ?? history.start).sequence;
}

function tallyOf(notices: readonly BacktestNotice[], receiver: string): string {
  const fired = notices.filter(
    (notice) => notice.receiver === receiver && notice.status === 'firing' && !notice.previousSeverity,
  );
  return `${receiver} would have had ${countOf(fired.length, 'alert')}.`;
}

const backtestAction: Action = defineCommand({
  description:
    'Print what the routes would have sent over the stored history. It sends nothing. Without receivers it uses the default route.',
  options: { ...ALERT_OPTIONS, receiver: RECEIVER, data: DATA, cluster: CLUSTER, since: SINCE, output: OUTPUT },
  examples: { 'See who would have been paged last week': 'twin alerts backtest --config twin.yaml --since 7d' },
  async run({ options }): Promise<void> {
    const configs = receiverConfigsOf(options);
    const receivers = chosen<Routed>(
      configs.length > 0 ? configs : [{ name: 'default', routes: [DEFAULT_ROUTE] }],
      options.receiver,
    );
    const clusters = await clustersInFolder(options.data);
    try {
      const notices = storedClusters(DataFolder.forReading(options.data), options.cluster)
        .flatMap((name) => {
          const history = clusters.newest(name)?.history;
          if (!history)
            throw new InputError(`Cluster "${name}" has a log but no history yet. "twin rebuild" makes it.`);
          return backtest(history, receivers, sequenceOf(history, options.since));
        })
        .sort((a, b) => a.timeMs - b.timeMs);
      const rows = notices.map(
        ({
          timeMs,
          receiver,
          status,
          previousSeverity = null,
          alert: { id, cluster, kind, severity, subject, summary },
        }) => ({
          time: isoOf(timeMs),
          receiver,
          status,
          id,
          cluster,
          kind,
          severity,
          previousSeverity,
          subject,
          summary,
        }),
      );
      await printResult(options.output, rows, () =>
        notices.length === 0
          ? ''
          : table(notices, {
              TIME: ({ timeMs }) => formatTime(timeMs),
              RECEIVER: ({ receiver }) => receiver,
              STATUS: ({ status }) => status,
              SEVERITY: ({ alert }) => alert.severity,
              CLUSTER: ({ alert }) => alert.cluster,
              KIND: ({ alert }) => alert.kind,
              SUBJECT: ({ alert }) => subjectName(alert.subject),
            }),
      );
      for (const { name } of receivers) remark(tallyOf(notices, name));
    } finally {
      clusters.close();
    }
  },
});

const command: Command = {
  description: 'Try alert receivers and routes.',
  commands: { test, backtest: backtestAction },
};

export default command;
