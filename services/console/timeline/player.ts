import { useEffect, useRef, useState } from 'preact/hooks';
import { request } from '../api/client.js';
import { MomentDocument, NextChangeDocument } from '../api/generated/operations.js';
import { clamp, isoOf } from '../format.js';
import { atOf, currentPlace, slide } from '../place.js';
import { marksOf } from './marks.js';
import { type Session, spanMsOf, WITHOUT_USAGE } from './session.js';

export type Direction = 1 | -1;

export interface Player {
  readonly isPlaying: boolean;
  readonly speed: number;
  setSpeed(speed: number): void;
  toggle(): void;
  /** To the next or the previous change. */
  step(direction: Direction): void;
  /** To the next or the previous mark on the timeline. */
  skip(direction: Direction): void;
  seek(timeMs: number): void;
  follow(): void;
  zoom(factor: number): void;
}

const FRAME_MS = 100;
const LEAST_SPAN_MS = 10_000;

async function stepFrom({ head }: Session, direction: Direction): Promise<void> {
  const asked = { cluster: head.name, filter: WITHOUT_USAGE };
  const here = (await request(MomentDocument, { ...asked, at: atOf(currentPlace.value.at) })).cluster;
  const target =
    direction < 0
      ? here.changes.items.at(-1)
      : (await request(NextChangeDocument, { ...asked, after: here.sequence })).cluster.changes.items[0];
  if (target || direction > 0) slide({ at: target && String(target.sequence) });
}

function centredOn(timeMs: number, spanMs: number, { record }: Session): string | undefined {
  return timeMs + spanMs / 2 < record.toMs ? isoOf(timeMs + spanMs / 2) : undefined;
}

export function usePlayer(session: Session): Player {
  const { place, record, stretch, timeMs } = session;
  const [isPlaying, setPlaying] = useState(false);
  const [speed, setSpeed] = useState(5);
  const latest = useRef(session);
  latest.current = session;
  // Each step starts where the one before it ended, however fast the keys come.
  const steps = useRef(Promise.resolve());

  useEffect(() => {
    if (!isPlaying) return;
    let lastMs = performance.now();
    let written = currentPlace.value.at;
    const timer = setInterval(() => {
      const elapsedMs = performance.now() - lastMs;
      lastMs += elapsedMs;
      // Someone chose another moment, and wants to look at it.
      if (currentPlace.value.at !== written) return setPlaying(false);
      const nextMs = latest.current.timeMs + elapsedMs * speed;
      written = nextMs < latest.current.record.toMs ? isoOf(nextMs) : undefined;
      slide({ at: written });
      if (!written) setPlaying(false);
    }, FRAME_MS);
    return (): void => clearInterval(timer);
  }, [isPlaying, speed]);

  const isInSight = !session.isTimeKnown || (timeMs >= stretch.fromMs && timeMs <= stretch.toMs);
  useEffect(() => {
    const until = centredOn(timeMs, spanMsOf(place), session);
    if (!isInSight && until !== place.until) slide({ until });
  }, [isInSight, timeMs]);

  const seek = (toMs: number): void =>
    slide({ at: toMs < record.toMs ? isoOf(Math.max(toMs, record.fromMs)) : undefined });

  return {
    isPlaying,
    speed,
    setSpeed,
    seek,
    follow: () => slide({ at: undefined, until: undefined }),
    toggle(): void {
      if (!isPlaying && !place.at) seek(stretch.fromMs);
      setPlaying(!isPlaying);
    },
    step(direction): void {
      // A failure shows in the views, which ask about the same moment.
      steps.current = steps.current.then(() => stepFrom(latest.current, direction)).catch(() => undefined);
    },
    skip(direction): void {
      const edges = marksOf(session).flatMap(({ fromMs, toMs }) => [fromMs, toMs]);
      const ahead = edges.filter((edgeMs) => (edgeMs - timeMs) * direction > 0);
      seek(direction > 0 ? Math.min(stretch.toMs, ...ahead) : Math.max(stretch.fromMs, ...ahead));
    },
    zoom(factor): void {
      const spanMs = clamp(
        (stretch.toMs - stretch.fromMs) * factor,
        LEAST_SPAN_MS,
        2 * (record.toMs - record.fromMs) + 1000,
      );
      slide({ span: String(Math.ceil(spanMs / 1000)), until: centredOn(timeMs, spanMs, session) });
    },
  };
}
