import { encodedName } from '../names.js';

export const SASL_MECHANISMS = ['plain', 'scram-sha-256', 'scram-sha-512'] as const;

export interface KafkaSettings {
  /** Each `host:port`. */
  readonly brokers: readonly string[];
  readonly topicPrefix: string;
  /** PEM text. Without `ca`, Node's own roots are trusted. */
  readonly tls?: { readonly ca?: string; readonly cert?: string; readonly key?: string };
  readonly sasl?: {
    readonly mechanism: (typeof SASL_MECHANISMS)[number];
    readonly username: string;
    readonly password: string;
  };
  /** For topics that the twin creates. The broker's default when absent. */
  readonly replicationFactor?: number;
}

export function topicOf(settings: KafkaSettings, cluster: string): string {
  return `${settings.topicPrefix}${encodedName(cluster)}`;
}
