import { beforeAll, describe, expect, test } from 'vitest';
import { backtest, DEFAULT_ROUTE, receiverConfigsOf } from '../../services/alerter/index.js';
import { findingsAt } from '../../services/analysis/index.js';
import type { RecordedHistory } from '../../services/projector/index.js';
import { historyOfRecording, RECORDINGS } from '../support/history.js';
import { Script } from '../support/script/index.js';
import { alertsConfig, lostNode, START_MS } from './incidents.js';

function sent(history: RecordedHistory, routes?: object[], kind = 'NODE_LOST') {
  const alerts = alertsConfig({ name: 'team', type: 'webhook', url: 'http://127.0.0.1', routes });
  return backtest(history, receiverConfigsOf({ alerts }), 0)
    .filter(({ alert }) => alert.kind === kind)
    .map(({ status, alert, timeMs }) => `${(timeMs - START_MS) / 1000} ${status} ${alert.severity}`);
}

describe('a route', () => {
  let history: RecordedHistory;
  beforeAll(async () => {
    history = await lostNode().history({ cluster: 'prod-eu' });
  });
  const whole = ['240 firing WARNING', '600 resolved WARNING'];

  test.each([
    [undefined, whole],
    [[{ minSeverity: 'info' }], ['60 firing INFO', ...whole]],
    [[{ minSeverity: 'CRITICAL' }], []],
    [[{ clusters: ['prod-*'] }], whole],
    [[{ clusters: ['prod'] }], []],
    [[{ kinds: ['NODE_LOST'] }], whole],
    [[{ kinds: ['OUTAGE'] }], []],
    [[{ exceptKinds: ['node_lost'] }], []],
    [[{ namespaces: ['shop'] }], whole],
    [[{ namespaces: ['bank'] }], []],
    [[{ selector: 'team=payments' }], whole],
    [[{ selector: 'team=search' }], []],
    [[{ selector: 'kubernetes.io/hostname=a' }], whole],
    [[{ selector: 'kubernetes.io/hostname=a', namespaces: ['shop'] }], []],
    [[{ namespaceSelector: 'tier=gold' }], whole],
    [[{ namespaceSelector: 'tier!=gold' }], []],
    [[{ for: '5m' }], ['360 firing WARNING', '600 resolved WARNING']],
    [[{ for: '10m' }], []],
    [
      [{ for: '10m' }, { for: '4m' }, { namespaces: ['bank'] }],
      ['300 firing WARNING', '600 resolved WARNING'],
    ],
    [[{}, { namespaces: ['shop'] }], whole],
  ])('%j', (routes, expected) => expect(sent(history, routes)).toEqual(expected));

  test.each([
    [{ kinds: ['NODE_LOSS'] }, 'NODE_LOST'],
    [{ for: 'soon' }, 'Expected a duration'],
    [{ for: 5 }, 'Expected a duration'],
    [{ selector: 'a==(' }, 'Bad selector'],
    [{ namespace: 'shop' }, 'namespace'],
    [{ clusters: ['*-eu'] }, 'prefix'],
  ])('is refused: %j', (route, message) => expect(() => sent(history, [route])).toThrow(message));
});

test('an alert goes on firing after the pods that routed it have left', async () => {
  const script = new Script();
  const [a] = script.nodes('a', 'b', 'c');
  const web = script.deployment('web', { on: ['a', 'b', 'c'] });
  script.wait(60);
  a.unreachable();
  script.wait(300);
  web.pod('a').delete();
  web.run('b');
  script.wait(900);
  a.thaw();
  expect(sent(await script.wait(10).history(), [{ namespaces: ['shop'] }])).toEqual([
    '240 firing WARNING',
    '1260 resolved WARNING',
  ]);
});

test('a finding that comes to affect a namespace later is routed then', async () => {
  const script = new Script();
  const [a] = script.nodes('a', 'b');
  script.wait(60);
  a.unreachable();
  script.wait(400);
  script
    .deployment('web', { replicas: 2, on: ['b'] })
    .create()
    .bind('a');
  const [first] = sent(await script.wait(120).history(), [{ namespaces: ['shop'] }]);
  expect(Number.parseInt(first!, 10)).toBeGreaterThanOrEqual(460);
});

describe.each(RECORDINGS)('the backtest of %s', (name) => {
  test('has firing, at each position, exactly the findings of WARNING and above', async () => {
    const history = await historyOfRecording(name);
    const notices = backtest(history, [{ name: 'all', routes: [DEFAULT_ROUTE] }], 0);
    if (name === 'healthy' || name === 'autoscaled') expect(notices).toEqual([]);
    for (let sequence = history.start.sequence; sequence <= history.position.sequence; sequence++) {
      const { timeMs } = history.at(sequence).position;
      if (history.positionAt(timeMs)!.sequence !== sequence) continue;
      const latest = new Map(
        notices.filter((notice) => notice.timeMs <= timeMs).map((notice) => [notice.alert.id, notice]),
      );
      const firing = [...latest.values()].filter(({ status }) => status === 'firing').map(({ alert }) => alert);
      const open = findingsAt(history.at(sequence), { minSeverity: 'WARNING' });
      const spelt = (all: readonly { id: string; severity: string }[]) =>
        all.map(({ id, severity }) => `${id} ${severity}`).sort();
      expect(spelt(firing), `at ${sequence}`).toEqual(spelt(open));
    }
  });
});
