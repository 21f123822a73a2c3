import { setFlagsFromString } from 'node:v8';
import { parseTime } from '../../api/index.js';
import type { ImportSummary } from '../../ingester/index.js';
import { isoOf, shellWord } from '../../kube/index.js';
import { type Command, defineCommand } from '../command.js';
import { UsageError } from '../exit.js';
import { describeImport, withProgress } from '../import-report.js';
import { option, toggle } from '../option.js';
import { OUTPUT, printResult } from '../output.js';
import { CLUSTER, DATA } from '../settings/core.js';
import { KAFKA_OPTIONS, kafkaSettingsOf } from '../settings/kafka.js';
import { choicesOf, RECORDING_OPTIONS } from '../settings/recording.js';
import { THRESHOLDS } from '../settings/thresholds.js';

function tuneForOneLongPass(): void {
  // Left alone, each heap grows to four times its live data. A tighter limit has it collected ten times a second.
  setFlagsFromString('--heap-growing-percent=100');
  // Inlining more than the smallest functions doubles the compiler's work, on cores that are both busy, for no gain.
  setFlagsFromString('--max-inlined-bytecode-size-cumulative=100');
}

function nextCommands({ clusters: [cluster] }: ImportSummary, data: string): string[] {
  const source = `--data ${shellWord(data)} --cluster ${shellWord(cluster?.name ?? '')}`;
  const hasPast = cluster !== undefined && cluster.toMs > cluster.fromMs;
  return [
    `twin findings ${source}`,
    ...(hasPast ? [`twin postmortem ${source}`] : []),
    `twin serve --data ${shellWord(data)} --no-watch`,
  ];
}

function forPrograms({ clusters, ...rest }: ImportSummary): object {
  return {
    clusters: clusters.map(({ fromMs, toMs, ...own }) => ({ ...own, from: isoOf(fromMs), to: isoOf(toMs) })),
    ...rest,
  };
}

const command: Command = defineCommand({
  description:
    'Import what you have: kubectl output as JSON or YAML, describe nodes or pods, cluster-info dump, support bundles, ' +
    'must-gather, audit logs, recordings. The format is recognised. All is kept, or nothing. With --kafka it writes ' +
    "to the cluster's topic, which stops a running ingester of that cluster.",
  operands: { '<paths...>': 'files, folders, archives (tar, gzip, zip), or - for stdin' },
  options: {
    data: DATA,
    cluster: { ...CLUSTER, description: 'the name for the cluster; else the one in the input, or "default"' },
    time: option('--time <time>', 'when the dump was taken (RFC 3339); else the newest time that it shows', parseTime),
    partial: toggle('--partial', 'the dump is filtered: do not count what it lacks as deleted'),
    ...RECORDING_OPTIONS,
    output: OUTPUT,
    thresholds: THRESHOLDS,
    ...KAFKA_OPTIONS,
  },
  examples: {
    'A support bundle': 'twin import support-bundle.tar.gz --cluster prod',
    'The cluster as it is now': 'kubectl get nodes,pods,deploy,rs,sts,ds,pdb -A -o json | twin import -',
    'Audit logs of three API servers, merged by time': 'twin import audit-*.log --data incident',
  },
  async run({ options, operands, flags }): Promise<void> {
    const { data, cluster, time: timeMs, partial, thresholds } = options;
    const isGiven = (wanted: string): boolean => flags.some(({ name }) => name === wanted);
    if (isGiven('data') && isGiven('kafka')) throw new UsageError('Give --data or --kafka, not both.');
    if (timeMs !== undefined && timeMs <= 0) throw new UsageError('--time must be after 1970.');
    const kafka = isGiven('data') ? undefined : kafkaSettingsOf(options);
    tuneForOneLongPass();
    const { importIntoFolder, importIntoKafka } = await import('../importing.js');
    const summary = await withProgress((onProgress) => {
      const settings = { cluster, timeMs, partial, ...choicesOf(options), onProgress };
      return kafka
        ? importIntoKafka(operands, kafka, settings)
        : importIntoFolder(operands, data, { ...settings, thresholds, spareThreads: 1 });
    });
    const next = kafka ? [`twin serve --kafka ${shellWord(kafka.brokers.join())}`] : nextCommands(summary, data);
    await printResult(options.output, forPrograms(summary), () => describeImport(summary, next));
  },
});

export default command;
