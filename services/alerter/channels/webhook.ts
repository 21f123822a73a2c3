import { createHmac } from 'node:crypto';
import { isoOf, type Json, type Ref } from '../../kube/index.js';
import { linkTo, type Notice } from '../alert.js';
import type { Channel, Payload } from './channel.js';

function publicRef({ kind, namespace, name }: Ref): Json {
  return { kind, namespace: namespace ?? null, name };
}

function publicNotice({ status, alert, previousSeverity, timeMs }: Notice, consoleUrl: string): Json {
  return {
    id: alert.id,
    status: status === 'firing' ? 'firing' : 'resolved',
    cluster: alert.cluster,
    kind: alert.kind,
    severity: alert.severity,
    previousSeverity: previousSeverity ?? null,
    subject: publicRef(alert.subject),
    affected: alert.affected.map(publicRef),
    affectedCount: alert.affectedCount,
    summary: alert.summary,
    remedy: alert.remedy ?? null,
    caveats: alert.caveats,
    causedBy: alert.causedBy?.id ?? null,
    openedAt: isoOf(alert.openedAtMs),
    resolvedAt: status === 'resolved' ? isoOf(timeMs) : null,
    time: isoOf(timeMs),
    url: linkTo(alert, consoleUrl),
  };
}

/** Standard Webhooks. A retry has the same id and body, under a new timestamp and signature. */
export function webhookChannel(consoleUrl: string, keys: readonly Buffer[]): Channel {
  return {
    mostNotices: 50,
    intervalMs: 5000,
    encode({ id, notices }, nowMs): Payload {
      const body = JSON.stringify({
        type: 'twin.alerts',
        timestamp: isoOf(Math.max(...notices.map(({ timeMs }) => timeMs))),
        data: { alerts: notices.map((notice) => publicNotice(notice, consoleUrl)) },
      });
      const seconds = String(Math.floor(nowMs / 1000));
      const sign = (key: Buffer): string =>
        `v1,${createHmac('sha256', key).update(`${id}.${seconds}.${body}`).digest('base64')}`;
      return {
        body,
        headers: { 'webhook-id': id, 'webhook-timestamp': seconds, 'webhook-signature': keys.map(sign).join(' ') },
      };
    },
  };
}
