import { InputError } from '../../kube/index.js';
import { ingest } from '../../server/index.js';
import { type Command, defineCommand } from '../command.js';
import { UsageError } from '../exit.js';
import { httpOptionsOf } from '../launch/listening.js';
import { option, setting } from '../option.js';
import { integer } from '../parsers.js';
import { CLUSTER, CONTEXTS, KUBECONFIG } from '../settings/core.js';
import { KAFKA_OPTIONS, KAFKA_RETENTION, kafkaSettingsOf } from '../settings/kafka.js';
import { RECORDING_OPTIONS, WATCHED_NAMESPACES, watchChoicesOf } from '../settings/recording.js';
import { LISTENING_OPTIONS } from '../settings/serving.js';
import { untilAskedToStop } from '../signals.js';

const command: Command = defineCommand({
  description:
    'Watch a cluster and write its log to Kafka, for "twin serve --kafka" to follow. It needs no disk: it recovers ' +
    'from the topic. It only reads the cluster. Starting one stops any other ingester of the same cluster.',
  options: {
    kubeconfig: KUBECONFIG,
    context: CONTEXTS,
    cluster: { ...CLUSTER, description: "the cluster's name in the fleet; else that of its context" },
    namespace: WATCHED_NAMESPACES,
    ...RECORDING_OPTIONS,
    ...KAFKA_OPTIONS,
    kafkaRetention: KAFKA_RETENTION,
    ...LISTENING_OPTIONS,
    port: setting(option('--port <number>', 'serve /healthz, /readyz and /metrics on this port', integer(0, 65_535))),
  },
  examples: {
    'From a pod in the cluster': 'twin ingest --kafka kafka-0:9092,kafka-1:9092 --cluster prod-eu',
    'Two contexts, over TLS': 'twin ingest --kafka kafka:9093 --kafka-tls --context prod --context staging',
  },
  async run({ options }): Promise<void> {
    const kafka = kafkaSettingsOf(options);
    if (!kafka) throw new UsageError('Name the brokers with --kafka HOST:PORT. Without Kafka, use "twin serve".');
    const { findClusters, NO_CREDENTIALS } = await import('../../ingester/index.js');
    const found = await findClusters({ kubeconfig: options.kubeconfig, contexts: options.context });
    if (found.length === 0) throw new InputError(NO_CREDENTIALS);
    if (options.cluster !== undefined && found.length > 1) {
      throw new UsageError('--cluster names one cluster. With several contexts, each keeps its own name.');
    }
    // Every service account's cluster has the same default name, and so would have the same topic.
    if (options.cluster === undefined && found.some(({ files }) => files.length === 0)) {
      throw new UsageError('Inside a cluster, give it a name that is unique in the fleet with --cluster NAME.');
    }
    const { port, logLevel, kafkaRetention: retentionMs } = options;
    const clusters = found.map((access) => ({
      cluster: options.cluster ?? access.name,
      access,
      options: watchChoicesOf(options),
    }));
    const listening = port === undefined ? undefined : httpOptionsOf({ ...options, port });
    await ingest({ clusters, kafka, retentionMs, logLevel, listening, askedToStop: untilAskedToStop() });
  },
});

export default command;
