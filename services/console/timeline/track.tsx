import type { TargetedPointerEvent, VNode } from 'preact';
import { useMemo, useRef, useState } from 'preact/hooks';
import { DAY_MS } from '../../kube/index.js';
import { clamp, clockOf, dayOf, isoOf } from '../format.js';
import { go, type Place } from '../place.js';
import { extentIn, LANES, type Mark, marksOf, offsetIn, rowsOf } from './marks.js';
import type { Player } from './player.js';
import { type Stretch, useSession } from './session.js';

const MOST_ROWS = { Edits: 1, Findings: 3, Outages: 2, Cascades: 2, Gaps: 1 } as const;
const TICK_SECONDS = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21_600, 43_200, 86_400];
const MOST_TICKS = 10;
const LEAST_DRAG_PIXELS = 4;

function ticksOf({ fromMs, toMs }: Stretch): { timeMs: number; label: string }[] {
  const leastMs = (toMs - fromMs) / MOST_TICKS;
  const stepMs =
    TICK_SECONDS.map((seconds) => seconds * 1000).find((each) => each >= leastMs) ??
    Math.ceil(leastMs / DAY_MS) * DAY_MS;
  const first = Math.ceil(fromMs / stepMs);
  return Array.from({ length: Math.floor(toMs / stepMs) - first + 1 }, (_, index) => {
    const timeMs = (first + index) * stepMs;
    return { timeMs, label: timeMs % DAY_MS === 0 ? dayOf(timeMs) : clockOf(timeMs).slice(0, stepMs < 60_000 ? 8 : 5) };
  });
}

function Activity(): VNode {
  const { marks, overStretch, stretch } = useSession();
  const counts = marks.isStale ? [] : (marks.data?.cluster.activity ?? []);
  const most = Math.max(1, ...counts);
  const fromMs = Date.parse(overStretch.variables.since.time ?? '');
  const bucketMs = (Date.parse(marks.data?.cluster.time ?? '') - fromMs) / counts.length;
  const bars = counts.map((count, index) => {
    const height = Math.sqrt(count / most);
    return `M${(fromMs + index * bucketMs - stretch.fromMs) / bucketMs} 1v${-height}h.75v${height}z`;
  });
  return (
    <svg
      class="activity"
      viewBox={`0 0 ${(stretch.toMs - stretch.fromMs) / bucketMs || 1} 1`}
      preserveAspectRatio="none"
      aria-hidden="true"
    >
      {bucketMs > 0 && <path d={bars.join('')} />}
    </svg>
  );
}

interface LaneProps {
  readonly name: Mark['lane'];
  readonly marks: readonly Mark[];
  readonly isTall: boolean;
  /** Given, not read from the session, so that the lanes are not drawn again at each tick of a replay. */
  readonly stretch: Stretch;
  readonly place: Place;
  onPress(mark: Mark): void;
}

function Lane({ name, marks, isTall, stretch, place, onPress }: LaneProps): VNode {
  const rows = rowsOf(marks, MOST_ROWS[name] * (isTall ? 4 : 1), (stretch.toMs - stretch.fromMs) / 150);
  const hidden = marks.length - rows.flat().length;
  const isChosen = ({ place: { finding, cascade } }: Mark): boolean =>
    Boolean((finding && finding === place.finding) || (cascade && cascade === place.cascade));
  return (
    <div class="lane" data-lane={name}>
      <span class="lane-name" title={hidden > 0 ? `${hidden} lesser marks overlap these and are not drawn` : undefined}>
        {name}
        {hidden > 0 && <small> +{hidden}</small>}
      </span>
      {(rows.length > 0 ? rows : [[]]).map((row, index) => (
        <div class="lane-row" key={index}>
          {row.map((mark) => (
            <span
              key={`${mark.label} ${mark.fromMs}`}
              class={`mark tone-${mark.tone}${isChosen(mark) ? ' chosen' : ''}`}
              style={extentIn(stretch, mark)}
              title={`${mark.label}\n${[...new Set([mark.fromMs, mark.toMs].map(clockOf))].join(' to ')}`}
              onPointerDown={(): void => onPress(mark)}
            >
              <span>
                {mark.glyph} {mark.label}
              </span>
            </span>
          ))}
        </div>
      ))}
    </div>
  );
}

/** Dragging anywhere moves the moment. A click on a mark also opens it. */
export function Track({ player, isTall }: { player: Player; isTall: boolean }): VNode {
  const session = useSession();
  const { stretch, timeMs, head, place } = session;
  const [hoverMs, setHoverMs] = useState<number | undefined>(undefined);
  const press = useRef<{ x?: number; mark?: Mark }>({});

  const lanes = useMemo(() => {
    const marks = marksOf(session);
    const onPress = (mark: Mark): void => {
      press.current.mark = mark;
    };
    return LANES.filter((name) => name !== 'Gaps' || marks.some(({ lane }) => lane === name)).map((name) => (
      <Lane
        key={name}
        name={name}
        marks={marks.filter(({ lane }) => lane === name)}
        isTall={isTall}
        stretch={stretch}
        place={place}
        onPress={onPress}
      />
    ));
  }, [session.marks.data, head.coverage, isTall, stretch.fromMs, stretch.toMs, place.finding, place.cascade]);

  const timeAt = ({ clientX, currentTarget }: TargetedPointerEvent<HTMLElement>): number => {
    const { left, width } = currentTarget.getBoundingClientRect();
    return Math.round(stretch.fromMs + clamp((clientX - left) / width, 0, 1) * (stretch.toMs - stretch.fromMs));
  };
  const onDown = (event: TargetedPointerEvent<HTMLElement>): void => {
    if (event.button !== 0) return;
    event.currentTarget.setPointerCapture(event.pointerId);
    press.current.x = event.clientX;
    if (!press.current.mark) player.seek(timeAt(event));
  };
  const onMove = (event: TargetedPointerEvent<HTMLElement>): void => {
    const { x, mark } = press.current;
    setHoverMs(x === undefined ? timeAt(event) : undefined);
    if (x === undefined || (mark && Math.abs(event.clientX - x) < LEAST_DRAG_PIXELS)) return;
    press.current.mark = undefined;
    player.seek(timeAt(event));
  };
  const onUp = (event: TargetedPointerEvent<HTMLElement>): void => {
    const { x, mark } = press.current;
    if (mark && x !== undefined)
      go({ at: isoOf(clamp(timeAt(event), mark.fromMs, Math.max(mark.toMs - 1, mark.fromMs))), ...mark.place });
    press.current = {};
  };

  return (
    <div
      class="track"
      role="slider"
      tabIndex={0}
      aria-label="Moment"
      aria-valuemin={stretch.fromMs}
      aria-valuemax={stretch.toMs}
      aria-valuenow={timeMs}
      aria-valuetext={`${dayOf(timeMs)} ${clockOf(timeMs)} UTC`}
      onPointerDown={onDown}
      onPointerMove={onMove}
      onPointerUp={onUp}
      onPointerCancel={(): void => {
        press.current = {};
      }}
      onPointerLeave={(): void => setHoverMs(undefined)}
    >
      {lanes}
      <div class="lane axis">
        <span class="lane-name">Activity</span>
        <Activity />
        {ticksOf(stretch).map((tick) => (
          <span class="tick" key={tick.timeMs} style={{ left: offsetIn(stretch, tick.timeMs) }}>
            {tick.label}
          </span>
        ))}
      </div>
      <div class="future" style={{ left: offsetIn(stretch, timeMs) }} />
      {hoverMs !== undefined && (
        <div class="hover" style={{ left: offsetIn(stretch, hoverMs) }}>
          <span>{clockOf(hoverMs)}</span>
        </div>
      )}
      <div class="playhead" style={{ left: offsetIn(stretch, timeMs) }} />
    </div>
  );
}
