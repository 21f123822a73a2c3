import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { programOnPath } from '../support/programs.js';
import { scratchFolder } from '../support/twin.js';

const RULES = fileURLToPath(new URL('../../deploy/prometheus-rules.yaml', import.meta.url));

/** One sample a minute. */
const SOUND = {
  'twin_ready{instance="a"}': '1x30',
  'twin_caught_up{instance="a",cluster="prod"}': '1x30',
  'twin_alert_watchdog_timestamp_seconds{instance="a",receiver="am"}': '0+60x30',
  'twin_alerts_pending{instance="a",receiver="am"}': '0x30',
  'twin_alert_deliveries_total{instance="a",receiver="am",outcome="failed"}': '0x30',
  'twin_alert_deliveries_total{instance="a",receiver="am",outcome="dropped"}': '0x30',
};
const [, CAUGHT_UP, WATCHDOG, PENDING, FAILED, DROPPED] = Object.keys(SOUND) as [
  string,
  string,
  string,
  string,
  string,
  string,
];

test.each([
  ['a sound twin', {}, []],
  [
    'a twin that died',
    Object.fromEntries(Object.keys(SOUND).map((series) => [series, '0x5 stale'])),
    ['TwinAbsent', 'TwinLostCluster'],
  ],
  ['one twin of two that died', { 'twin_caught_up{instance="b",cluster="staging"}': '1x5 stale' }, ['TwinLostCluster']],
  ['one replica of two that died', { 'twin_caught_up{instance="b",cluster="prod"}': '1x5 stale' }, []],
  ['a watchdog that stopped', { [WATCHDOG]: '0+60x5 300x25' }, ['TwinWatchdogSilent']],
  ['a twin that is behind', { [CAUGHT_UP]: '1x5 0x25' }, ['TwinBehind']],
  ['a receiver that is down', { [PENDING]: '0x5 3x25', [FAILED]: '0x5 0+2x25' }, ['TwinAlertsUndelivered']],
  ['alerts that were dropped', { [DROPPED]: '0x5 4x25' }, ['TwinAlertsDropped']],
])('for %s, the Prometheus rules fire as they should', (_name, faults, firing) => {
  const file = join(scratchFolder(), 'test.yaml');
  const check = {
    expr: 'count by (alertname) (ALERTS{alertstate="firing"})',
    eval_time: '25m',
    exp_samples: firing.map((name) => ({ labels: `{alertname="${name}"}`, value: 1 })),
  };
  const series = Object.entries({ ...SOUND, ...faults }).map(([series, values]) => ({ series, values }));
  writeFileSync(
    file,
    JSON.stringify({
      rule_files: [RULES],
      tests: [{ interval: '1m', input_series: series, promql_expr_test: [check] }],
    }),
  );
  const { status, stdout, stderr } = spawnSync(programOnPath(['promtool'], 'prometheus'), ['test', 'rules', file], {
    encoding: 'utf8',
  });
  expect(status, stdout + stderr).toBe(0);
});
