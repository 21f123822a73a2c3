import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import type { SpreadOverTimeQuery } from '../../api/generated/operations.js';
import { wordsOf } from '../../format.js';
import { offsetIn } from '../../timeline/marks.js';
import type { Stretch } from '../../timeline/session.js';
import { type Band, Chart, type Pin, type Plot, type Series } from '../../ui/chart.js';

export type SpreadHistory = SpreadOverTimeQuery['cluster']['spreadHistory'];
type Point = SpreadHistory['points'][number];

const COLOURS = 8;
const STEPS = [1, 10, 100, 1000, 10_000].flatMap((step) => [step, step * 2, step * 5]);
const MOST_PINS = 24;
const LEAST_LABEL_SHARE = 0.07;

/** The domains that held the most get a colour each, and the rest share one. */
function plotOf(points: readonly Point[], stretch: Stretch, endMs: number): Plot {
  const counts = points.map(({ spread }) => new Map(spread.domains.map(({ name, pods }) => [name, pods])));
  const peaks = new Map<string, number>();
  for (const [name, pods] of counts.flatMap((each) => [...each]))
    if (pods > (peaks.get(name) ?? 0)) peaks.set(name, pods);
  const ranked = [...peaks].sort(([, a], [, b]) => b - a).map(([name]) => name);
  const named = ranked.slice(0, COLOURS).sort();
  const others = ranked.slice(COLOURS);
  const layers = named.map((name, index) => ({ label: name, colour: `--series-${index + 1}`, names: [name] }));
  if (others.length > 0) layers.push({ label: `${others.length} more`, colour: '--faint', names: others });
  const areas = layers.map(
    ({ names, ...layer }): Series => ({
      ...layer,
      style: 'area',
      values: counts.map((each) => names.reduce((sum, name) => sum + (each.get(name) ?? 0), 0)),
    }),
  );
  return {
    stretch,
    endMs,
    timesMs: points.map(({ time }) => Date.parse(time)),
    series: [
      ...areas,
      { label: 'Ready', colour: '--text', style: 'dashed', values: points.map(({ spread }) => spread.ready) },
    ],
    stacked: true,
    top: Math.max(1, ...points.map(({ spread }) => spread.pods)) * 1.2,
    steps: STEPS,
    format: String,
  };
}

/** Each layer has its name on its widest step, so that colour is not needed to tell them apart. */
function LayerNames({ plot: { series, timesMs, endMs, stretch, top } }: { plot: Plot }): VNode {
  const steps = timesMs.map((timeMs, index) => ({
    index,
    fromMs: Math.max(timeMs, stretch.fromMs),
    toMs: timesMs[index + 1] ?? endMs,
  }));
  const widestFirst = steps
    .filter(({ fromMs, toMs }) => toMs - fromMs >= (stretch.toMs - stretch.fromMs) * LEAST_LABEL_SHARE)
    .sort((a, b) => b.toMs - b.fromMs - (a.toMs - a.fromMs));
  const names = series
    .filter(({ style }) => style === 'area')
    .map(({ label, values }, layer) => {
      const step = widestFirst.find(({ index }) => (values[index] ?? 0) >= top * LEAST_LABEL_SHARE);
      if (!step) return null;
      const below = series.slice(0, layer).reduce((sum, each) => sum + (each.values[step.index] ?? 0), 0);
      const bottom = `${((below + (values[step.index] ?? 0) / 2) / top) * 100}%`;
      return (
        <span key={label} class="layer-name" style={{ left: offsetIn(stretch, (step.fromMs + step.toMs) / 2), bottom }}>
          {label}
        </span>
      );
    });
  return <>{names}</>;
}

/** One for each run of arrivals and departures with the same cause. */
function pinsOf(points: readonly Point[], { fromMs, toMs }: Stretch): Pin[] {
  const placed = points.map(({ spread }) => JSON.stringify(spread.domains));
  const changes = points.filter(
    ({ cause }, index) => index > 0 && placed[index] !== placed[index - 1] && cause !== 'UNKNOWN',
  );
  const pauseMs = (toMs - fromMs) / 20;
  return changes
    .filter(
      ({ cause, time }, index) =>
        cause !== changes[index - 1]?.cause ||
        Date.parse(time) - Date.parse(changes[index - 1]?.time ?? time) > pauseMs,
    )
    .slice(-MOST_PINS)
    .map(({ time, cause, summary }) => ({
      timeMs: Date.parse(time),
      label: wordsOf(cause),
      title: summary,
      tone: 'accent',
    }));
}

export function SpreadChart({
  history,
  stretch,
  endMs,
}: {
  history: SpreadHistory;
  stretch: Stretch;
  endMs: number;
}): VNode {
  const plot = useMemo(() => plotOf(history.points, stretch, endMs), [history, endMs, stretch.fromMs, stretch.toMs]);
  const between = (from: string, to: string | null): Stretch => ({
    fromMs: Date.parse(from),
    toMs: to ? Date.parse(to) : endMs,
  });
  const bands = [
    ...history.concentrations.map(
      ({ domain, from, to }): Band => ({ ...between(from, to), label: `All on ${domain}`, tone: 'warning' }),
    ),
    ...history.outages.map(({ from, to }): Band => ({ ...between(from, to), label: 'Outage', tone: 'critical' })),
  ];
  return (
    <Chart label="Pods in each domain over time" plot={plot} bands={bands} pins={pinsOf(history.points, stretch)}>
      <LayerNames plot={plot} />
    </Chart>
  );
}
