import type { ComponentChildren, TargetedMouseEvent, VNode } from 'preact';
import { clockOf, dayOf, isWithheld, nameOf } from '../format.js';
import { addressOf, go, type Named, type Place, placeOfRef } from '../place.js';
import { useSession } from '../timeline/session.js';

interface LinkProps {
  readonly to: Place;
  readonly class?: string;
  readonly title?: string;
  readonly current?: boolean;
  readonly children: ComponentChildren;
  onFollow?(): void;
}

/** A real link, so that it opens in a new tab too. `to` holds only what differs from the present place. */
export function Link({ to, current, children, onFollow, ...attributes }: LinkProps): VNode {
  const onClick = (event: TargetedMouseEvent<HTMLAnchorElement>): void => {
    if (event.metaKey || event.ctrlKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    go(to);
    onFollow?.();
  };
  return (
    <a {...attributes} href={addressOf(useSession().place, to)} aria-current={current || undefined} onClick={onClick}>
      {children}
    </a>
  );
}

export function RefLink({ to, withKind }: { to: Named; withKind?: boolean }): VNode {
  if (isWithheld(to)) return <span class="ref faint">{nameOf(to)}</span>;
  return (
    <Link to={placeOfRef(to)} class="ref" title={`${to.kind} ${nameOf(to)}`}>
      {withKind && <span class="kind">{to.kind} </span>}
      {nameOf(to)}
    </Link>
  );
}

export function PodLink({ pod }: { pod: { uid?: string; namespace: string; name: string } }): VNode {
  if (isWithheld(pod)) return <RefLink to={{ ...pod, kind: 'Pod' }} />;
  return (
    <Link to={placeOfRef({ ...pod, kind: 'Pod' }, pod.uid)} class="ref" title={nameOf(pod)}>
      {pod.name}
    </Link>
  );
}

export function NodeLink({ name }: { name: string }): VNode {
  return <RefLink to={{ kind: 'Node', namespace: null, name }} />;
}

/** The time of day, with its date when that is not the moment's. */
export function Time({ time }: { time: string }): VNode {
  const isSameDay = dayOf(time) === dayOf(useSession().timeMs);
  return <time dateTime={time}>{isSameDay ? clockOf(time) : `${dayOf(time)} ${clockOf(time)}`}</time>;
}

/** Moves the whole console to that moment, if the record has it: objects are often older than the record. */
export function MomentLink({ time, sequence }: { time: string; sequence?: number }): VNode {
  const { record } = useSession();
  if (sequence === undefined && Date.parse(time) < record.fromMs)
    return (
      <span title="Before the record begins">
        <Time time={time} />
      </span>
    );
  return (
    <Link to={{ at: String(sequence ?? time) }} title={`Go to ${time}`}>
      <Time time={time} />
    </Link>
  );
}
