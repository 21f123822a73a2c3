import { createHash } from 'node:crypto';

const PLAIN_NAME = /^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$/;
const MOST_READABLE_CHARACTERS = 48;

/**
 * A cluster's name as a folder or as part of a Kafka topic. A DNS label stays as it is. Any other name keeps its
 * readable end and gains a digest, so that no two names meet, even on a disk that ignores case.
 */
export function encodedName(cluster: string): string {
  if (PLAIN_NAME.test(cluster)) return cluster;
  const readable =
    cluster
      .slice(-MOST_READABLE_CHARACTERS)
      .toLowerCase()
      .match(/[a-z0-9]+/g) ?? [];
  const digest = createHash('sha256').update(cluster).digest('hex').slice(0, 16);
  return `${readable.join('-')}_${digest}`;
}
