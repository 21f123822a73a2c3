import { structuredPatch } from 'diff';
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { stringify } from 'yaml';
import { request } from '../../api/client.js';
import {
  type At,
  type ChangeLineFragment as Change,
  ChangeDetailDocument,
  type ChangeFilter,
  ChangesDocument,
  ObjectAtDocument,
} from '../../api/generated/operations.js';
import { useLoad, useQuery } from '../../api/use-query.js';
import { nameOf } from '../../format.js';
import { kindOfRef } from '../../place.js';
import { useSession } from '../../timeline/session.js';
import { CopyButton } from '../../ui/controls.js';
import { Icon } from '../../ui/icon.js';
import { Link, RefLink, Time } from '../../ui/links.js';
import { Empty, Loaded, Note } from '../../ui/states.js';

interface Versions {
  readonly manifest: string;
  /** The lines of a unified diff, hunk by hunk. Absent for an object's first version. */
  readonly hunks?: readonly (readonly string[])[];
}

const FIRST_PAGE = 50;
const LARGEST_PAGE = 1000;
const DIFF_TIMEOUT_MS = 1000;
const LINE_KINDS: Readonly<Record<string, string>> = { '+': 'added', '-': 'removed' };

/** Without the one line that differs in every change. */
function yamlOf(object: unknown): string {
  return stringify(object, { lineWidth: 0, sortMapEntries: true }).replace(/^ {2}resourceVersion: .*\n/m, '');
}

async function versionsOf(
  cluster: string,
  { sequence, type, subject }: Change,
  signal: AbortSignal,
): Promise<Versions> {
  const { changes } = (await request(ChangeDetailDocument, { cluster, sequence }, signal)).cluster;
  const object = changes.items[0]?.object as { metadata: { name: string; namespace?: string } };
  const manifest = yamlOf(object);
  if (type !== 'MODIFIED') return { manifest };
  const { name, namespace } = object.metadata;
  const before = await request(
    ObjectAtDocument,
    { cluster, at: { sequence: sequence - 1 }, kind: kindOfRef(subject), name, namespace },
    signal,
  );
  const patch = before.cluster.object
    ? structuredPatch('', '', yamlOf(before.cluster.object), manifest, '', '', { context: 3, timeout: DIFF_TIMEOUT_MS })
    : undefined;
  return { manifest, hunks: patch?.hunks.length ? patch.hunks.map(({ lines }) => lines) : undefined };
}

function Difference({ change }: { change: Change }): VNode {
  const { head } = useSession();
  const [isWhole, setWhole] = useState(false);
  const query = useLoad(String(change.sequence), (signal) => versionsOf(head.name, change, signal));
  return (
    <Loaded query={query}>
      {({ manifest, hunks }): VNode => (
        <div class="difference">
          <div class="tools">
            <RefLink to={change.subject} withKind />
            <Link to={{ at: String(change.sequence) }} class="button">
              <Icon name="clock" />
              Go to this moment
            </Link>
            {hunks && (
              <button type="button" class="button" aria-pressed={isWhole} onClick={(): void => setWhole(!isWhole)}>
                Whole manifest
              </button>
            )}
            <CopyButton text={(): string => manifest} label="Copy the manifest" />
          </div>
          {!hunks || isWhole ? (
            <pre class="lines">{manifest}</pre>
          ) : (
            hunks.map((lines, hunk) => (
              <pre key={hunk} class="lines">
                {lines.map((line, index) => (
                  <span key={index} class={LINE_KINDS[line.charAt(0)]}>{`${line}\n`}</span>
                ))}
              </pre>
            ))
          )}
        </div>
      )}
    </Loaded>
  );
}

function ChangeRow({ change, withSubject }: { change: Change; withSubject: boolean }): VNode {
  const [isOpen, setOpen] = useState(false);
  const { time, subject, summary, actor } = change;
  return (
    <details class="change" onToggle={(event): void => setOpen(event.currentTarget.open)}>
      <summary>
        <Icon name="step" />
        <Time time={time} />
        <span class="kind">{subject.kind}</span>
        <span class="what">
          {withSubject && subject.kind !== 'Event' && <b>{nameOf(subject)} </b>}
          {summary}
        </span>
        <small>{actor}</small>
      </summary>
      {isOpen && <Difference change={change} />}
    </details>
  );
}

export function usePageSize(): [number, (hasMore: boolean, hint: string) => VNode | null] {
  const [first, setFirst] = useState(FIRST_PAGE);
  const more = (hasMore: boolean, hint: string): VNode | null => {
    if (!hasMore) return null;
    if (first === LARGEST_PAGE) return <Note>{hint}</Note>;
    return (
      <button type="button" class="button more" onClick={(): void => setFirst(Math.min(first * 4, LARGEST_PAGE))}>
        Show more
      </button>
    );
  };
  return [first, more];
}

export function ChangeList({
  changes,
  withSubject = false,
}: {
  changes: readonly Change[];
  withSubject?: boolean;
}): VNode {
  if (changes.length === 0) return <Empty icon="changes" title="No such change up to this moment" />;
  return (
    <div class="changes">
      {changes.map((change) => (
        <ChangeRow key={change.sequence} change={change} withSubject={withSubject} />
      ))}
    </div>
  );
}

/** Newest first, from the moment back. */
export function RecentChanges({ filter, since }: { filter: ChangeFilter; since?: At }): VNode {
  const { atMoment } = useSession();
  const [first, more] = usePageSize();
  const query = useQuery(ChangesDocument, { ...atMoment.variables, since, filter, first }, atMoment.refresh);
  return (
    <Loaded query={query}>
      {({ cluster: { changes } }): VNode => (
        <>
          <ChangeList changes={changes.items} withSubject />
          {more(changes.pageInfo.hasNextPage, 'Move the timeline back for earlier changes.')}
        </>
      )}
    </Loaded>
  );
}
