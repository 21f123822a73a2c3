import { severityRank } from '../../analysis/index.js';
import { countOf, formatDuration, type Json, listOf } from '../../kube/index.js';
import { linkTo, type Notice, subjectName } from '../alert.js';
import type { Channel, Payload } from './channel.js';

const MOST_SHOWN = 6;
const LONGEST_TEXT = 2900;
const SIGNS = { INFO: '🔵', WARNING: '🟠', CRITICAL: '🔴' } as const;

/** Angle brackets would make mentions and links. */
function escaped(text: string): string {
  return text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
}

/** Whatever holds a cluster's words is `plain_text`, in which Slack formats nothing. */
function plain(text: string): Json {
  const whole = escaped(text);
  const cut = (): string => `${whole.slice(0, LONGEST_TEXT).replace(/&\w{0,3}$|[\ud800-\udbff]$/, '')}…`;
  return { type: 'plain_text', emoji: false, text: whole.length > LONGEST_TEXT ? cut() : whole };
}

function headlineOf({ status, alert, previousSeverity, timeMs }: Notice): string {
  const what = `${alert.kind} · ${subjectName(alert.subject)} · ${alert.cluster}`;
  if (status === 'resolved') return `✅ Resolved after ${formatDuration(timeMs - alert.openedAtMs)} · ${what}`;
  if (status === 'eased') return `☑️ Eased, but still open · ${what}`;
  return `${SIGNS[alert.severity]} ${alert.severity}${previousSeverity ? ` (was ${previousSeverity})` : ''} · ${what}`;
}

function blocksOf(notice: Notice, consoleUrl: string): Json[] {
  const { summary, remedy, caveats } = notice.alert;
  const details = notice.status === 'firing' ? [summary, remedy && `What to do: ${remedy}`, ...caveats] : [];
  const link = `<${escaped(linkTo(notice.alert, consoleUrl))}|Open this moment in the console>`;
  return [
    { type: 'section', text: plain([headlineOf(notice), ...details].filter(Boolean).join('\n')) },
    { type: 'context', elements: [{ type: 'mrkdwn', verbatim: true, text: link }] },
  ];
}

/** Firing before ended, causes before their effects, then by severity. */
function weightOf({ status, alert }: Notice): number {
  return (status === 'firing' ? 100 : 0) + (alert.causedBy ? 0 : 10) + severityRank(alert.severity);
}

function tallyOf(notices: readonly Notice[]): string {
  const counts = new Map<string, number>();
  for (const { status, alert } of notices) {
    const what = `${alert.kind} ${status}`;
    counts.set(what, (counts.get(what) ?? 0) + 1);
  }
  const parts = [...counts].map(([what, count]) => `${count} ${what}`);
  return `And ${countOf(notices.length, 'more alert')}: ${listOf(parts, parts.length)}.`;
}

export function slackChannel(consoleUrl: string): Channel {
  return {
    mostNotices: 2000,
    intervalMs: 10_000,
    encode({ notices }): Payload {
      // Only the last word on each alert counts: sorting would otherwise put an end before its beginning.
      const latest = new Map(notices.map((notice) => [`${notice.alert.cluster}/${notice.alert.id}`, notice]));
      const ranked = [...latest.values()].sort((a, b) => weightOf(b) - weightOf(a));
      const rest = ranked.slice(MOST_SHOWN);
      const blocks = ranked.slice(0, MOST_SHOWN).flatMap((notice) => blocksOf(notice, consoleUrl));
      if (rest.length > 0) blocks.push({ type: 'section', text: plain(tallyOf(rest)) });
      const preview =
        ranked.slice(0, 1).map(headlineOf).join('') + (ranked.length > 1 ? ` (+${ranked.length - 1})` : '');
      return { body: JSON.stringify({ text: escaped(preview), mrkdwn: false, unfurl_links: false, blocks }) };
    },
  };
}
