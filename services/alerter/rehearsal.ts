import type { FoldedHistory } from '../analysis/index.js';
import { MINUTE_MS } from '../kube/index.js';
import type { Alert, Notice } from './alert.js';
import { newMessageId } from './alert-store.js';
import { Ledger } from './ledger.js';
import { type DeliveryFailure, post } from './post.js';
import type { Receiver } from './receivers.js';
import type { Routed } from './route.js';

export interface BacktestNotice extends Notice {
  readonly receiver: string;
}

const SAMPLE_LASTS_MS = 2 * MINUTE_MS;

/** What these routes would have sent, had the twin run with them from the sequence `since` on. */
export function backtest(history: FoldedHistory, receivers: readonly Routed[], since: number): BacktestNotice[] {
  const ledger = new Ledger(receivers);
  const start = history.at(since);
  const updates = ledger.jumpTo(start).concat(ledger.walkTo(history, start.position.sequence, true));
  return updates.flatMap(({ receiver, notice }) => (notice ? { ...notice, receiver } : []));
}

/** Sends one alert of the kind TEST, past the routes and the queue. In Alertmanager it lapses by itself. */
export async function sendSample(receiver: Receiver, cluster: string): Promise<DeliveryFailure | undefined> {
  const nowMs = Date.now();
  const id = newMessageId();
  const alert: Alert = {
    id: id.replace('msg', 'test'),
    cluster,
    kind: 'TEST',
    severity: 'WARNING',
    subject: { kind: 'Cluster', name: cluster },
    affected: [],
    affectedCount: 0,
    summary: `This is a test of the alert receiver "${receiver.name}". Nothing is wrong.`,
    remedy: 'Nothing. Someone ran `twin alerts test`.',
    caveats: [],
    openedAtMs: nowMs,
    lapsesAtMs: nowMs + SAMPLE_LASTS_MS,
  };
  const payload = receiver.channel.encode({ id, notices: [{ status: 'firing', alert, timeMs: nowMs }] }, nowMs);
  return (await post(receiver, payload)).failure;
}
