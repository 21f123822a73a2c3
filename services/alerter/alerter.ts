import { hostname } from 'node:os';
import { join } from 'node:path';
import type { FoldedHistory } from '../analysis/index.js';
import { messageOf } from '../kube/index.js';
import { ALERTS_FILE, AlertStore } from './alert-store.js';
import type { ClusterSoundness } from './channels/channel.js';
import { Follower } from './follower.js';
import { Ledger } from './ledger.js';
import {
  generatedSecretPath,
  type Receiver,
  type ReceiverSurroundings,
  receiverConfigsOf,
  receiverOf,
} from './receivers.js';
import { type Deliveries, type Logger, Sender } from './sender.js';
import type { AlertSettings } from './settings.js';

export interface AlertedCluster {
  readonly name: string;
  head(): FoldedHistory | undefined;
}

export interface AlerterOptions extends ReceiverSurroundings {
  readonly settings: AlertSettings;
  readonly logger: Logger;
  /** Those that are watched, or followed through Kafka. An imported cluster has no present to alert about. */
  clusters(): readonly AlertedCluster[];
  /** Divides every pause between polls and between attempts. */
  readonly haste?: number;
}

export interface Alerter {
  deliveries(): Deliveries[];
  stop(): Promise<void>;
}

const POLL_MS = 1000;
/** How far the log may run on before the place in it is saved, when there is nothing to tell. */
const UNSAVED_MS = 30_000;

/** Every replica sends to Alertmanager, which merges equal alerts. Nothing merges them for the other receivers. */
function ownReceivers(options: AlerterOptions): Receiver[] {
  const { settings, logger, dataDirectory } = options;
  const sender = settings.alerts?.sender;
  const isSender = sender === undefined || sender === hostname();
  if (!isSender) logger.info({ sender, hostname: hostname() }, 'another replica sends to webhooks and Slack');
  const configs = receiverConfigsOf(settings).filter(({ type }) => isSender || type === 'alertmanager');
  for (const config of configs)
    logger.info(
      { receiver: config.name, type: config.type, secretFile: generatedSecretPath(config, dataDirectory) },
      'sending alerts',
    );
  return configs.map((config) => receiverOf(config, options));
}

/** Follows each cluster's findings into the receivers' queues. Does nothing when there is no receiver. */
export function startAlerter(options: AlerterOptions): Alerter {
  const { logger, haste = 1 } = options;
  const receivers = ownReceivers(options);
  if (receivers.length === 0) return { deliveries: () => [], stop: async () => undefined };

  const store = new AlertStore(join(options.dataDirectory, ALERTS_FILE));
  const startedMs = Date.now();
  const followers = new Map<string, Follower>();
  const failing = new Set<string>();
  let alerted: readonly ClusterSoundness[] = [];

  function follow(cluster: AlertedCluster): void {
    const { name } = cluster;
    const history = cluster.head();
    if (!history) return void followers.delete(name);
    const savedMs = store.followedMs(name);
    const follower =
      followers.get(name) ??
      new Follower(new Ledger(receivers, (receiver) => store.firing(receiver, name)), startedMs, savedMs);
    followers.set(name, follower);
    const updates = follower.advance(history, Date.now());
    const { followedMs } = follower;
    if (updates.length > 0 || Math.abs((followedMs ?? 0) - (savedMs ?? 0)) >= UNSAVED_MS)
      store.save(name, updates, followedMs, Date.now());
  }

  function poll(): void {
    const clusters = options.clusters();
    for (const cluster of clusters) {
      try {
        follow(cluster);
        failing.delete(cluster.name);
      } catch (error) {
        // Its ledger may be ahead of the disk, so the next poll starts again from what was saved.
        followers.delete(cluster.name);
        if (!failing.has(cluster.name))
          logger.warn({ cluster: cluster.name, error: messageOf(error) }, 'cannot follow findings for alerts');
        failing.add(cluster.name);
      }
    }
    alerted = clusters.map(({ name }) => ({ name, isSound: followers.has(name) }));
  }

  poll();
  const timer = setInterval(poll, POLL_MS / haste);
  const clusters = (): readonly ClusterSoundness[] => alerted;
  const senders = receivers.map((receiver) => new Sender(receiver, { store, logger, clusters, haste }));
  return {
    deliveries: () => senders.map((sender) => sender.deliveries()),
    async stop(): Promise<void> {
      clearInterval(timer);
      await Promise.all(senders.map((sender) => sender.stop()));
      store.close();
    },
  };
}
