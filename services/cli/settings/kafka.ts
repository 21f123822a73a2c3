import { type KafkaSettings, SASL_MECHANISMS } from '../../log/index.js';
import { UsageError } from '../exit.js';
import { type Option, option, secret, setting, toggle, type Values } from '../option.js';
import { choice, commaSeparated, duration, fileText, integer, text } from '../parsers.js';

const LEAST_RETENTION_MS = 1000;

function broker(given: string): string {
  const port = Number(/^[\w.-]+:(\d+)$/.exec(given)?.[1]);
  if (port > 0 && port < 65_536) return given;
  // Not repeated, since a pasted URL may hold a password.
  throw new Error('Expected brokers as host:port, such as kafka-0:9092,kafka-1:9092.');
}

function topicPrefix(given: string): string {
  if (/^[\w.-]{1,128}$/.test(given)) return given;
  throw new Error(`Expected up to 128 letters, digits, dots, dashes and underscores, not "${given}".`);
}

async function pemText(path: string): Promise<string> {
  const pem = await fileText(path);
  if (!pem.includes('-----BEGIN ')) throw new Error(`${path} is not a PEM file.`);
  return pem;
}

async function passwordIn(path: string): Promise<string> {
  return text((await fileText(path)).trim());
}

function retention(given: string): number {
  const retentionMs = duration(given);
  if (retentionMs < LEAST_RETENTION_MS) throw new Error(`Expected 1s or more, such as 7d, not "${given}".`);
  return retentionMs;
}

export type KafkaOptions = {
  readonly kafka: Option<string[] | undefined>;
  readonly kafkaTopicPrefix: Option<string>;
  readonly kafkaReplicationFactor: Option<number | undefined>;
  readonly kafkaTls: Option<boolean>;
  readonly kafkaCa: Option<string | undefined>;
  readonly kafkaCert: Option<string | undefined>;
  readonly kafkaKey: Option<string | undefined>;
  readonly kafkaSasl: Option<(typeof SASL_MECHANISMS)[number] | undefined>;
  readonly kafkaUsername: Option<string | undefined>;
  readonly kafkaPassword: Option<string | undefined>;
  readonly kafkaPasswordFile: Option<string | undefined>;
};

export const KAFKA_OPTIONS: KafkaOptions = {
  kafka: setting(option('--kafka <brokers>', 'Kafka brokers, as host:port,host:port', commaSeparated(broker))),
  kafkaTopicPrefix: setting(
    option('--kafka-topic-prefix <text>', "what each cluster's topic begins with", topicPrefix, 'cluster-twin.'),
  ),
  kafkaReplicationFactor: setting(
    option('--kafka-replication-factor <count>', "for a new topic; else the broker's default", integer(1, 32_767)),
  ),
  kafkaTls: setting(toggle('--kafka-tls', 'reach Kafka over TLS; implied by the next three')),
  kafkaCa: setting(option('--kafka-ca <file>', "trust this PEM authority for the brokers' certificates", pemText)),
  kafkaCert: setting(option('--kafka-cert <file>', 'a PEM client certificate', pemText)),
  kafkaKey: setting(option('--kafka-key <file>', 'its PEM key', pemText)),
  kafkaSasl: setting(option('--kafka-sasl <mechanism>', SASL_MECHANISMS.join(', '), choice(SASL_MECHANISMS))),
  kafkaUsername: setting(option('--kafka-username <name>', 'the SASL user', text)),
  kafkaPassword: secret('kafkaPassword', 'the SASL password'),
  kafkaPasswordFile: setting(option('--kafka-password-file <file>', 'a file that holds the SASL password', passwordIn)),
};

export const KAFKA_RETENTION: Option<number> = setting(
  option('--kafka-retention <duration>', 'how far back the topic reaches', retention, '7d'),
);

/** Undefined without `--kafka`. */
export function kafkaSettingsOf(values: Values<KafkaOptions>): KafkaSettings | undefined {
  const { kafka: brokers, kafkaCa: ca, kafkaCert: cert, kafkaKey: key } = values;
  if (!brokers) return undefined;
  if ((cert === undefined) !== (key === undefined)) throw new UsageError('--kafka-cert and --kafka-key go together.');
  return {
    brokers,
    topicPrefix: values.kafkaTopicPrefix,
    replicationFactor: values.kafkaReplicationFactor,
    tls: values.kafkaTls || ca || cert ? { ca, cert, key } : undefined,
    sasl: saslOf(values),
  };
}

function saslOf(values: Values<KafkaOptions>): KafkaSettings['sasl'] {
  const { kafkaSasl: mechanism, kafkaUsername: username } = values;
  const password = values.kafkaPasswordFile ?? values.kafkaPassword;
  if (mechanism && username && password) return { mechanism, username, password };
  if (!mechanism && !username && !password) return undefined;
  throw new UsageError('SASL needs --kafka-sasl, --kafka-username, and --kafka-password-file or TWIN_KAFKA_PASSWORD.');
}
