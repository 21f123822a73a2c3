import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { clockOf, dayOf, formatDuration, isoOf } from '../format.js';
import { go } from '../place.js';
import { IconButton } from '../ui/controls.js';
import { MomentField } from '../ui/fields.js';
import { Icon } from '../ui/icon.js';
import { RefLink } from '../ui/links.js';
import type { Player } from './player.js';
import { useSession } from './session.js';
import { Track } from './track.js';

const SPEEDS = [1, 5, 20, 60, 600];

function Clock(): VNode {
  const { timeMs } = useSession();
  const [isEditing, setEditing] = useState(false);
  if (!isEditing)
    return (
      <button type="button" class="clock" title="Go to a time" onClick={(): void => setEditing(true)}>
        <time dateTime={isoOf(timeMs)}>{clockOf(timeMs)}</time>
        <small>{dayOf(timeMs)} UTC</small>
      </button>
    );
  return (
    <MomentField
      name="at"
      label="Go to a time, in UTC"
      value={clockOf(timeMs)}
      onDone={(): void => setEditing(false)}
    />
  );
}

/** Green only while the twin answers and sees the cluster. */
function FollowButton(): VNode {
  const { place, head, record, nowMs, isLive, lostContact } = useSession();
  const isBlind = head.coverage.gaps.some(({ to, minor }) => !to && !minor);
  const { label, tone, icon } = lostContact
    ? ({ label: 'No contact', tone: 'critical', icon: 'findings' } as const)
    : !isLive
      ? ({ label: 'Latest', tone: 'accent', icon: 'skip' } as const)
      : isBlind
        ? ({ label: 'Not current', tone: 'warning', icon: 'findings' } as const)
        : ({ label: 'Live', tone: 'good', icon: 'live' } as const);
  return (
    <button
      type="button"
      class={`button follow tone-${tone}`}
      aria-pressed={!place.at}
      title={isLive ? 'Follow the cluster as it changes (L)' : 'Go to the end of the record (L)'}
      onClick={(): void => go({ at: undefined, until: undefined })}
    >
      <Icon name={icon} />
      {label}
      {!isLive && !place.at && <small>{formatDuration(nowMs - record.toMs)} old</small>}
    </button>
  );
}

function Notices(): VNode | null {
  const { marks, record, isLive } = useSession();
  if (record.fromMs === record.toMs && !isLive)
    return <p class="track-note faint">This record is one snapshot, with no past to replay.</p>;
  const { serious, evictionCascades, edits } = marks.data?.cluster ?? {};
  const isCut = [serious, evictionCascades, edits].some((page) => page && page.totalCount > page.items.length);
  if (marks.error) return <p class="track-note">The marks could not be loaded: {marks.error.message}</p>;
  return isCut ? <p class="track-note">This stretch has more marks than are drawn. Zoom in to see them all.</p> : null;
}

export function Timeline({ player }: { player: Player }): VNode {
  const { record, stretch, latestChanges } = useSession();
  const [isTall, setTall] = useState(false);
  const [change] = latestChanges;

  const spanMs = stretch.toMs - stretch.fromMs;
  return (
    <section class="timeline" aria-label="Timeline">
      <div class="transport">
        <div class="button-row">
          <IconButton icon="skip-back" label="Previous mark" keys="Shift ←" onClick={(): void => player.skip(-1)} />
          <IconButton icon="step-back" label="Previous change" keys="←" onClick={(): void => player.step(-1)} />
          <IconButton
            icon={player.isPlaying ? 'pause' : 'play'}
            label={player.isPlaying ? 'Pause' : 'Play'}
            keys="Space"
            primary
            onClick={player.toggle}
          />
          <IconButton icon="step" label="Next change" keys="→" onClick={(): void => player.step(1)} />
          <IconButton icon="skip" label="Next mark" keys="Shift →" onClick={(): void => player.skip(1)} />
        </div>
        <select
          aria-label="Speed"
          value={player.speed}
          onChange={(event): void => player.setSpeed(Number(event.currentTarget.value))}
        >
          {SPEEDS.map((speed) => (
            <option key={speed} value={speed}>
              {speed}×
            </option>
          ))}
        </select>
        <Clock />
        <p class="caption" title={change?.summary}>
          {change && (
            <>
              <span class="faint">Last change:</span>{' '}
              {change.subject.kind !== 'Event' && <RefLink to={change.subject} withKind />} {change.summary}
            </>
          )}
        </p>
        <div class="button-row">
          <IconButton
            icon="minus"
            label="Zoom out"
            keys="-"
            disabled={spanMs >= record.toMs - record.fromMs}
            onClick={(): void => player.zoom(3)}
          />
          <span class="span" title="The stretch of time that the timeline and the views cover">
            {formatDuration(spanMs)}
          </span>
          <IconButton icon="plus" label="Zoom in" keys="+" onClick={(): void => player.zoom(1 / 3)} />
          <IconButton
            icon={isTall ? 'fold' : 'unfold'}
            label={isTall ? 'Fewer rows of marks' : 'More rows of marks'}
            onClick={(): void => setTall(!isTall)}
          />
        </div>
        <FollowButton />
      </div>
      <Track player={player} isTall={isTall} />
      <Notices />
    </section>
  );
}
