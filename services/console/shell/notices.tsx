import type { VNode } from 'preact';
import { clockOf, dayOf, listOf } from '../format.js';
import { useSession } from '../timeline/session.js';
import { Note } from '../ui/states.js';

const MOST_NAMED = 8;

export function ContactBanner(): VNode | null {
  const { lostContact, nowMs } = useSession();
  if (!lostContact) return null;
  return (
    <p class="out-of-contact" role="status">
      <strong>Out of contact.</strong> {lostContact} Its last answer was at {clockOf(nowMs)} UTC. The console keeps
      trying.
    </p>
  );
}

function GapNote(): VNode | null {
  const { gaps } = useSession();
  const gap = gaps.find(({ kinds }) => kinds.includes('Pod')) ?? gaps[0];
  if (!gap) return null;
  const kinds = [...new Set([gap, ...gaps].flatMap((each) => each.kinds))];
  return (
    <Note tone="warning">
      <strong>This moment is in a gap.</strong> The twin saw no change to {listOf(kinds)} after {clockOf(gap.from)} (
      {gap.reason}), so this picture may be out of date.
    </Note>
  );
}

/** What the twin could not see at this moment, whatever the view. */
export function SightNotes({ ownNamespaces }: { ownNamespaces?: readonly string[] | null }): VNode {
  const { head, sight, timeMs, record } = useSession();
  const ended =
    timeMs > record.toMs &&
    `The record ends at ${dayOf(record.toMs)} ${clockOf(record.toMs)}, before this moment. This is its last state.`;
  return (
    <>
      {ownNamespaces && <Note>You see only {listOf(ownNamespaces, MOST_NAMED)}, and the nodes.</Note>}
      <GapNote />
      {[ended, head.coverage.clockWarning, ...(sight?.blindSpots ?? [])].map(
        (text) =>
          text && (
            <Note key={text} tone="warning">
              {text}
            </Note>
          ),
      )}
    </>
  );
}
