import type { Admin } from 'kafkajs';
import { InputError } from '../../kube/index.js';
import type { KafkaSettings } from './settings.js';

const TOPIC_RESOURCE = 2;
const MOST_PART_BYTES = 900 * 1024;
/** Room for a message's headers, and for those of its batch. */
const ENVELOPE_BYTES = 512;

/** The first value is the one that the twin sets. */
const REQUIRED_SETTINGS: readonly { name: string; values: readonly string[] }[] = [
  // Only the twin may drop records, because only it knows where a baseline makes that safe.
  { name: 'cleanup.policy', values: ['delete'] },
  { name: 'retention.ms', values: ['-1'] },
  { name: 'retention.bytes', values: ['-1'] },
  { name: 'unclean.leader.election.enable', values: ['false'] },
  // Messages are compressed already, and kafkajs reads no other codec.
  { name: 'compression.type', values: ['producer', 'uncompressed', 'gzip'] },
];

/** Creates the topic unless it exists, and checks it. Returns how many bytes one message may hold. */
export async function prepareTopic(admin: Admin, topic: string, settings: KafkaSettings): Promise<number> {
  // Asking first needs no right to create topics.
  if (!(await admin.listTopics()).includes(topic)) {
    const configEntries = REQUIRED_SETTINGS.map(({ name, values }) => ({ name, value: String(values[0]) }));
    const replicationFactor = settings.replicationFactor ?? -1;
    await admin.createTopics({
      waitForLeaders: false,
      topics: [{ topic, numPartitions: 1, replicationFactor, configEntries }],
    });
  }
  const { topics } = await admin.fetchTopicMetadata({ topics: [topic] });
  const { resources } = await admin.describeConfigs({
    includeSynonyms: false,
    resources: [{ type: TOPIC_RESOURCE, name: topic }],
  });
  const actual = new Map(resources[0]?.configEntries.map((entry) => [entry.configName, entry.configValue]));
  const faults = REQUIRED_SETTINGS.flatMap(({ name, values }) => {
    const value = actual.get(name);
    return value === undefined || values.includes(value) ? [] : `${name}=${values[0]} (it is ${value})`;
  });
  const partitions = topics[0]?.partitions.length;
  if (partitions !== 1) faults.unshift(`one partition (it has ${partitions})`);
  if (faults.length > 0) throw new InputError(`To hold a log, the Kafka topic ${topic} needs ${faults.join(', ')}.`);
  const mostMessageBytes = Number(actual.get('max.message.bytes') ?? Number.POSITIVE_INFINITY);
  return Math.max(Math.min(mostMessageBytes - ENVELOPE_BYTES, MOST_PART_BYTES), ENVELOPE_BYTES);
}
