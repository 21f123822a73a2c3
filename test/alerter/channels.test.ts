import { describe, expect, test } from 'vitest';
import type { Alert, Notice } from '../../services/alerter/alert.js';
import { alertmanagerChannel } from '../../services/alerter/channels/alertmanager.js';
import type { Channel } from '../../services/alerter/channels/channel.js';
import { slackChannel } from '../../services/alerter/channels/slack.js';

const NOW_MS = Date.parse('2026-01-01T01:00:00Z');
const CONSOLE = 'https://ops.example/twin';

function notice(alert: Partial<Alert> = {}, more: Partial<Notice> = {}): Notice {
  const subject = { kind: 'Deployment', namespace: 'shop', name: 'web' };
  const plain = {
    id: 'f1',
    cluster: 'prod',
    kind: 'OUTAGE',
    severity: 'CRITICAL',
    summary: 'Down.',
    sequence: 42,
  } as const;
  return {
    status: 'firing',
    timeMs: NOW_MS - 1000,
    alert: {
      ...plain,
      subject,
      affected: [subject],
      affectedCount: 1,
      caveats: [],
      openedAtMs: NOW_MS - 60_000,
      ...alert,
    },
    ...more,
  };
}

const bodyOf = (channel: Channel, ...notices: Notice[]) =>
  JSON.parse(channel.encode({ id: 'm', notices }, NOW_MS).body);

describe('Alertmanager', () => {
  const channel = alertmanagerChannel(CONSOLE, { team: 'platform', severity: 'ignored' });
  const states = (alerts: any[]) =>
    alerts.map(({ labels, endsAt }) => `${labels.severity} ${Date.parse(endsAt) > NOW_MS ? 'firing' : 'over'}`);

  test('gets labels that identify, annotations that explain, and a link to the moment', () => {
    expect(bodyOf(channel, notice({ remedy: 'Mend it.' }))).toMatchObject([
      {
        labels: {
          alertname: 'TwinOutage',
          cluster: 'prod',
          namespace: 'shop',
          subject: 'web',
          severity: 'critical',
          team: 'platform',
          finding_id: 'f1',
        },
        annotations: { summary: 'Down.', remedy: 'Mend it.' },
        startsAt: '2026-01-01T00:59:00.000Z',
        generatorURL: 'https://ops.example/twin/?cluster=prod&at=42&view=findings&finding=f1',
      },
    ]);
  });

  test('has the old labels resolved when the severity changes', () => {
    expect(states(bodyOf(channel, notice({}, { previousSeverity: 'WARNING' })))).toEqual([
      'warning over',
      'critical firing',
    ]);
  });

  test('gets only the last version of each alert of a backlog', () => {
    const backlog = [
      notice({ severity: 'WARNING' }),
      notice({}, { previousSeverity: 'WARNING' }),
      notice({}, { status: 'resolved' }),
    ];
    expect(states(bodyOf(channel, ...backlog))).toEqual(['warning over', 'critical over']);
  });

  test('gets no time from a clock that runs ahead', () => {
    const [alert] = bodyOf(
      channel,
      notice({ openedAtMs: NOW_MS + 5000 }, { status: 'resolved', timeMs: NOW_MS + 9000 }),
    );
    expect([alert.startsAt, alert.endsAt].map(Date.parse)).toEqual([NOW_MS, NOW_MS]);
  });

  test('sees the watchdog lapse long before any finding does', () => {
    const [watchdog, finding] = JSON.parse(
      channel.heartbeat!([notice().alert], [{ name: 'prod', isSound: true }], NOW_MS)[0]!.body,
    );
    expect(watchdog.labels).toMatchObject({ alertname: 'TwinWatchdog', cluster: 'prod' });
    expect(Date.parse(finding.endsAt) - Date.parse(watchdog.endsAt)).toBeGreaterThan(3_600_000);
  });
});

describe('Slack', () => {
  const channel = slackChannel(CONSOLE);

  test("shows a cluster's words as text", () => {
    const words = '<!channel> *bold* <https://elsewhere.example|click> & @here';
    const { text, blocks } = bodyOf(
      channel,
      notice({ summary: words, remedy: words, cluster: 'a|b><!here', subject: { kind: 'Node', name: words } }),
    );
    expect(text).not.toMatch(/[<>]/);
    expect(blocks[0].text.type).toBe('plain_text');
    expect(blocks[0].text.text).toContain(
      '&lt;!channel&gt; *bold* &lt;https://elsewhere.example|click&gt; &amp; @here',
    );
    expect(blocks[1].elements[0].text).toMatch(/^<https:\/\/ops\.example\/twin\/\?[^<>|]*\|[\w ]+>$/);
  });

  test('keeps within the 3,000 characters of a section, whatever escaping adds', () => {
    for (const unit of ['<', '&', '😀', 'a😀']) {
      const { text } = bodyOf(channel, notice({ summary: unit.repeat(5000) })).blocks[0].text;
      expect(text.length).toBeLessThanOrEqual(3000);
      expect(text).toMatch(/(&lt;|&amp;|😀|a)…$/u);
    }
  });

  test('gets a storm as one message that starts with its cause', () => {
    const causedBy = { id: 'root', summary: 'Lost.' };
    const effects = Array.from({ length: 300 }, (_, index) => notice({ id: `f${index}`, causedBy }));
    const { blocks, text } = bodyOf(
      channel,
      ...effects,
      notice({ id: 'root', kind: 'NODE_LOST', severity: 'WARNING' }),
    );
    expect(blocks.length).toBeLessThanOrEqual(50);
    expect(text).toMatch(/NODE_LOST.*\(\+300\)/);
    expect(blocks.at(-1).text.text).toBe('And 295 more alerts: 295 OUTAGE firing.');
  });
});
