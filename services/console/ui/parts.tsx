import type { ComponentChildren, VNode } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import type { EvidenceFieldsFragment, OutageFieldsFragment } from '../api/generated/operations.js';
import { formatCount, formatDuration, formatPercent, wordsOf } from '../format.js';
import { type Place, slide } from '../place.js';
import { Store, useStore } from '../store.js';
import { useSession } from '../timeline/session.js';
import { Link, MomentLink, RefLink, Time } from './links.js';
import { HEALTH_LOOKS, type Look, type MapHealth, type Tone } from './looks.js';

export function Page({
  title,
  lead,
  tools,
  children,
}: {
  title: ComponentChildren;
  lead?: ComponentChildren;
  tools?: ComponentChildren;
  children: ComponentChildren;
}): VNode {
  return (
    <>
      <header class="page-head">
        <h1>{title}</h1>
        <p>{lead}</p>
        <div class="tools">{tools}</div>
      </header>
      {children}
    </>
  );
}

export function Card({
  title,
  tone,
  tools,
  children,
}: {
  title?: string;
  tone?: Tone;
  tools?: ComponentChildren;
  children: ComponentChildren;
}): VNode {
  return (
    <section class={tone ? `card toned tone-${tone}` : 'card'} aria-label={title}>
      {title && (
        <header>
          <h2>{title}</h2>
          {tools}
        </header>
      )}
      {children}
    </section>
  );
}

const reveals: Store<number> = new Store(0);

/** For a click in the list: on a narrow screen, the list and the chosen part are not side by side. */
export function revealChosen(): void {
  if (matchMedia('(width < 900px)').matches) reveals.set(reveals.value + 1);
}

/** Around what was chosen by default: a click inside makes it the choice, so that it stays when the moment moves. */
export function Chosen({ place, children }: { place: Place; children: ComponentChildren }): VNode {
  const part = useRef<HTMLDivElement>(null);
  const count = useStore(reveals);
  const countAtFirst = useRef(count);
  useEffect(() => {
    if (count > countAtFirst.current) part.current?.firstElementChild?.scrollIntoView();
  }, [count]);
  return (
    <div ref={part} class="chosen-part" onClickCapture={(): void => slide(place)}>
      {children}
    </div>
  );
}

export function Badge({ tone, children }: { tone: Tone; children: ComponentChildren }): VNode {
  return <span class={`badge tone-${tone}`}>{children}</span>;
}

export function LookBadge({ look }: { look: Look }): VNode {
  return (
    <Badge tone={look.tone}>
      <small aria-hidden="true">{look.glyph}</small>
      {look.label}
    </Badge>
  );
}

export function HealthSign({ health }: { health: MapHealth }): VNode {
  const { tone, glyph } = HEALTH_LOOKS[health];
  return <i class={`sign tone-${tone}`} data-health={health} data-glyph={glyph} aria-hidden="true" />;
}

export function Health({ health, count }: { health: MapHealth; count?: number }): VNode {
  return (
    <span class="health">
      <HealthSign health={health} />
      {count !== undefined && <b>{formatCount(count)}</b>} {HEALTH_LOOKS[health].label}
    </span>
  );
}

export function Stat({
  label,
  tone,
  detail,
  children,
}: {
  label: string;
  tone?: Tone;
  detail?: ComponentChildren;
  children: ComponentChildren;
}): VNode {
  return (
    <div class={tone ? `stat toned tone-${tone}` : 'stat'}>
      <dt>{label}</dt>
      <dd>
        <b>{children}</b> {detail}
      </dd>
    </div>
  );
}

const FULL_ABOVE = 0.9;

export function Meter({ label, share }: { label?: string; share: number | undefined }): VNode {
  return (
    <span class={`meter${(share ?? 0) > FULL_ABOVE ? ' full' : ''}`}>
      {label && <span>{label}</span>}
      <span class="bar">
        <i style={{ width: `${Math.min(share ?? 0, 1) * 100}%` }} />
      </span>
      <b>{share === undefined ? 'n/a' : formatPercent(share)}</b>
    </span>
  );
}

/** The first of a long list, and a button for more. */
export function useFirst<Item>(items: readonly Item[], step: number): [Item[], VNode | null] {
  const [count, setCount] = useState(step);
  const more = (
    <button type="button" class="button more" onClick={(): void => setCount(count * 4)}>
      Show more ({formatCount(items.length - count)} left)
    </button>
  );
  return [items.slice(0, count), items.length > count ? more : null];
}

interface TableProps<Row> {
  readonly columns: readonly string[];
  readonly rows: readonly Row[];
  readonly children: (row: Row, index: number) => ComponentChildren[];
}

export function Table<Row>({ columns, rows, children }: TableProps<Row>): VNode {
  const [shown, more] = useFirst(rows, 50);
  return (
    <div class="table">
      <table>
        <thead>
          <tr>
            {columns.map((column) => (
              <th key={column} scope="col">
                {column}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {shown.map((row, index) => (
            <tr key={index}>
              {children(row, index).map((cell, column) => (
                <td key={column} data-column={columns[column]}>
                  {cell}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {more}
    </div>
  );
}

export function EvidenceList({ evidence }: { evidence: readonly EvidenceFieldsFragment[] }): VNode {
  const { place } = useSession();
  const [shown, more] = useFirst(evidence, 12);
  return (
    <>
      <ol class="evidence">
        {shown.map(({ sequence, time, subject, summary }) => (
          <li key={`${sequence} ${subject.name} ${summary}`}>
            <Link to={{ at: String(sequence) }} title="Go to this moment" current={place.at === String(sequence)}>
              <Time time={time} />
              <span>{summary}</span>
            </Link>
            <RefLink to={subject} withKind />
          </li>
        ))}
      </ol>
      {more}
    </>
  );
}

function phasesOf({ phases }: OutageFieldsFragment): string {
  const parts = [
    [phases?.uncreatedSeconds, 'without a replacement'],
    [phases?.unscheduledSeconds, 'waiting for a node'],
    [phases?.startingSeconds, 'starting'],
  ] as const;
  return parts.flatMap(([seconds, what]) => (seconds ? `${formatDuration(seconds * 1000)} ${what}` : [])).join(', ');
}

export function Outages({ outages }: { outages: readonly OutageFieldsFragment[] }): VNode | null {
  if (outages.length === 0) return null;
  return (
    <Card title="Outages">
      <Table columns={['From', 'Workload', 'Lasted', 'Cause', 'Where the time went']} rows={outages}>
        {(outage): ComponentChildren[] => [
          <MomentLink time={outage.from} />,
          <RefLink to={outage.subject} />,
          `${formatDuration(outage.seconds * 1000)}${outage.to ? '' : ' so far'}`,
          <span class="unbroken">{wordsOf(outage.cause)}</span>,
          phasesOf(outage) || outage.summary,
        ]}
      </Table>
    </Card>
  );
}
