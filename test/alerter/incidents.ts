import { z } from 'zod';
import { alertsSchema } from '../../services/alerter/index.js';
import { duration } from '../../services/cli/parsers.js';
import { Script } from '../support/script/index.js';

export const START_MS = Date.parse('2026-01-01T00:00:00Z');

export function alertsConfig(...receivers: object[]) {
  return alertsSchema(z, duration).parse({ receivers });
}

/**
 * Node `a` holds a pod of shop/web (team=payments). It is not ready from second 60 to second 600, so NODE_LOST is INFO
 * from 60 and WARNING from 240. The workload keeps three of its four pods. bank/ledger is elsewhere.
 */
export function lostNode() {
  const script = new Script();
  const [a] = script.nodes('a', 'b', 'c', 'd');
  script.namespace('shop').edit(({ metadata }: any) => Object.assign(metadata, { labels: { tier: 'gold' } }));
  const web = script.deployment('web', { on: ['a', 'b', 'c', 'd'], labels: { team: 'payments' } });
  script.deployment('bank/ledger', { on: ['b', 'c'] });
  script.wait(60);
  a.unreachable();
  script.wait(540);
  a.thaw();
  web.pod('a').ready();
  return script.wait(120);
}
