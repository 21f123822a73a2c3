import { type ComponentChildren, createPortal, type VNode } from 'preact';
import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import UPlot from 'uplot';
import { DAY_MS } from '../../kube/index.js';
import { clamp, clockOf, dayOf, isoOf } from '../format.js';
import { go } from '../place.js';
import { theme } from '../shell/theme.js';
import { useStore } from '../store.js';
import { extentIn, offsetIn } from '../timeline/marks.js';
import { type Stretch, useSession } from '../timeline/session.js';
import type { Tone } from './looks.js';

/** A value that holds from each time until the next. */
export interface Series {
  readonly label: string;
  /** The name of a CSS custom property. */
  readonly colour: string;
  readonly values: readonly (number | null)[];
  readonly style: 'area' | 'line' | 'dashed';
}

export interface Band extends Stretch {
  readonly label: string;
  readonly tone: Tone;
}

export interface Pin {
  readonly timeMs: number;
  readonly label: string;
  readonly title: string;
  readonly tone: Tone;
}

export interface Plot {
  readonly stretch: Stretch;
  readonly timesMs: readonly number[];
  /** The last values hold until then. */
  readonly endMs: number;
  readonly series: readonly Series[];
  /** The areas, which then come first, lie on top of each other. */
  readonly stacked?: boolean;
  readonly top: number;
  /** The steps that the scale may take. */
  readonly steps: readonly number[];
  format(value: number): string;
}

const HEIGHT = 260;
const FONT = '11px "Inter Variable", system-ui, sans-serif';
const PIN_ROWS = 3;

/** A canvas knows nothing of custom properties, so the page resolves them. */
function resolved(host: HTMLElement, colour: string, opacity: number = 100): string {
  host.style.color = `color-mix(in srgb, var(${colour}) ${opacity}%, transparent)`;
  const { color } = getComputedStyle(host);
  host.style.color = '';
  return color;
}

function optionsOf(host: HTMLElement, { stretch, series, stacked, top, steps, format }: Plot): UPlot.Options {
  const grid = { stroke: resolved(host, '--line'), width: 1 };
  const axis = { stroke: resolved(host, '--faint'), font: FONT, grid, ticks: { show: false } };
  const isLong = stretch.toMs - stretch.fromMs > DAY_MS;
  const tick = (timeMs: number): string =>
    isLong ? `${dayOf(timeMs).slice(5)} ${clockOf(timeMs).slice(0, 5)}` : clockOf(timeMs);
  return {
    width: host.clientWidth,
    height: HEIGHT,
    ms: 1,
    tzDate: (timeMs) => UPlot.tzDate(new Date(timeMs), 'UTC'),
    padding: [8, 24, 0, 0],
    legend: { markers: { dash: (_, index): string => (series[index - 1]?.style === 'dashed' ? 'dashed' : 'solid') } },
    cursor: {
      y: false,
      drag: { x: false, y: false },
      points: { show: false },
      dataIdx: (plot, _, nearest, timeMs) =>
        (plot.data[0][nearest] ?? 0) > timeMs ? Math.max(nearest - 1, 0) : nearest,
    },
    scales: { x: { range: [stretch.fromMs, stretch.toMs] }, y: { range: [0, top] } },
    axes: [
      { ...axis, space: 90, size: 30, values: (_, times) => times.map(tick) },
      { ...axis, size: 56, space: 40, incrs: [...steps], values: (_, values) => values.map(format) },
    ],
    bands: stacked
      ? series
          .filter(({ style }) => style === 'area')
          .slice(1)
          .map((_, index) => ({ series: [index + 2, index + 1] }))
      : [],
    series: [
      {},
      ...series.map(
        ({ label, colour, values, style }): UPlot.Series => ({
          label,
          stroke: resolved(host, colour),
          fill: style === 'area' ? resolved(host, colour, stacked ? 38 : 16) : undefined,
          dash: style === 'dashed' ? [5, 4] : undefined,
          width: stacked && style === 'area' ? 1 : 1.75,
          points: { show: false },
          paths: UPlot.paths.stepped?.({ align: 1 }),
          value: (_plot, _value, _series, index) => {
            const value = index === null ? null : (values[index] ?? values.at(-1));
            return typeof value === 'number' ? format(value) : '';
          },
        }),
      ),
    ],
  };
}

function dataOf({ endMs, timesMs, series, stacked }: Plot): UPlot.AlignedData {
  let below: readonly (number | null)[] = [];
  const lines = series.map(({ values, style }) => {
    below = stacked && style === 'area' ? values.map((value, index) => (value ?? 0) + (below[index] ?? 0)) : values;
    return [...below, below.at(-1) ?? null];
  });
  return [[...timesMs, Math.max(endMs, timesMs.at(-1) ?? 0)], ...lines];
}

/** Pins that would cover each other take turns in a few rows. */
function pinRowsOf(pins: readonly Pin[], { fromMs, toMs }: Stretch): number[] {
  const freeAtMs: number[] = Array(PIN_ROWS).fill(-Infinity);
  return pins.map(({ timeMs, label }) => {
    const free = freeAtMs.findIndex((each) => each <= timeMs);
    const row = free < 0 ? freeAtMs.indexOf(Math.min(...freeAtMs)) : free;
    freeAtMs[row] = timeMs + ((toMs - fromMs) * (label.length + 3)) / 140;
    return row;
  });
}

interface ChartProps {
  readonly label: string;
  /** Memoise it: a new plot is drawn anew. */
  readonly plot: Plot;
  readonly bands?: readonly Band[];
  readonly pins?: readonly Pin[];
  readonly children?: ComponentChildren;
}

/** Steps over time, with the moment on them. A click moves the moment. */
export function Chart({ label, plot, bands = [], pins = [], children }: ChartProps): VNode {
  const { timeMs, record } = useSession();
  const { stretch } = plot;
  const host = useRef<HTMLDivElement>(null);
  const [chart, setChart] = useState<UPlot | undefined>(undefined);
  const scheme = useStore(theme);

  useLayoutEffect(() => {
    const element = host.current;
    if (!element) return;
    const drawn = new UPlot(optionsOf(element, plot), dataOf(plot), element);
    const observer = new ResizeObserver(() => drawn.setSize({ width: element.clientWidth, height: HEIGHT }));
    observer.observe(element);
    setChart(drawn);
    return (): void => {
      observer.disconnect();
      drawn.destroy();
    };
  }, [plot, scheme]);

  useEffect(() => {
    const pick = ({ clientX }: MouseEvent): void => {
      const pickedMs = chart?.posToVal(clientX - chart.over.getBoundingClientRect().left, 'x') ?? 0;
      go({ at: isoOf(clamp(pickedMs, record.fromMs, record.toMs)) });
    };
    chart?.over.addEventListener('click', pick);
    return (): void => chart?.over.removeEventListener('click', pick);
  }, [chart, record.fromMs, record.toMs]);

  const rows = pinRowsOf(pins, stretch);
  const overlay = (
    <div class="overlay">
      {bands.map((band) => (
        <div
          key={`${band.label} ${band.fromMs}`}
          class={`band tone-${band.tone}`}
          style={extentIn(stretch, band)}
          title={band.label}
        >
          <span>{band.label}</span>
        </div>
      ))}
      {children}
      {pins.map((pin, index) => (
        <div
          key={index}
          class={`pin tone-${pin.tone}${pin.timeMs > stretch.toMs - (stretch.toMs - stretch.fromMs) / 16 ? ' last' : ''}`}
          style={{ left: offsetIn(stretch, pin.timeMs), '--row': rows[index] }}
        >
          <span title={pin.title}>{pin.label}</span>
        </div>
      ))}
      {timeMs >= stretch.fromMs && timeMs <= stretch.toMs && (
        <div class="playhead" style={{ left: offsetIn(stretch, timeMs) }} />
      )}
    </div>
  );
  return (
    <figure class="chart" aria-label={label} style={{ '--pin-rows': Math.max(-1, ...rows) + 1 }}>
      <div ref={host} />
      {chart && createPortal(overlay, chart.over)}
    </figure>
  );
}
