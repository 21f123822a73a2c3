import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import {
  NodeHistoryDocument,
  type NodeHistoryQuery,
  type NodeSampleFieldsFragment as Sample,
} from '../../api/generated/operations.js';
import { useQuery } from '../../api/use-query.js';
import { formatBytes, formatCores, isoOf } from '../../format.js';
import { type Stretch, useSession } from '../../timeline/session.js';
import { type Band, Chart, type Pin, type Plot, type Series } from '../../ui/chart.js';
import { Empty, Loaded } from '../../ui/states.js';

type PastNode = NodeHistoryQuery['cluster']['pastNodes']['items'][number];

const MEASURES = {
  memory: {
    field: 'memoryBytes',
    format: formatBytes,
    steps: Array.from({ length: 26 }, (_, power) => 2 ** (20 + power)),
  },
  cpu: {
    field: 'cpuMillis',
    format: formatCores,
    steps: [1, 10, 100, 1000, 10_000, 100_000].flatMap((step) => [step, step * 2, step * 5]),
  },
} as const;

export type Measure = keyof typeof MEASURES;

function troubleOf({ ready, schedulable, pressures }: Sample): Pick<Band, 'label' | 'tone'> | undefined {
  if (!ready) return { label: 'Not ready', tone: 'critical' };
  if (pressures.length > 0)
    return { label: pressures.join(', ').replaceAll('Pressure', ' pressure'), tone: 'critical' };
  return schedulable ? undefined : { label: 'Cordoned', tone: 'warning' };
}

function bandsOf(samples: readonly Sample[], endMs: number): Band[] {
  const turns = samples
    .map((sample) => ({ fromMs: Date.parse(sample.time), trouble: troubleOf(sample) }))
    .filter(({ trouble }, index, all) => index === 0 || trouble?.label !== all[index - 1]?.trouble?.label);
  return turns.flatMap(({ fromMs, trouble }, index) =>
    trouble ? { ...trouble, fromMs, toMs: turns[index + 1]?.fromMs ?? endMs } : [],
  );
}

function plotOf({ history, allocatable }: PastNode, measure: Measure, stretch: Stretch, endMs: number): Plot {
  const { field, format, steps } = MEASURES[measure];
  const used = history.map(({ usage }) => usage?.[field] ?? null);
  const isMeasured = used.some((value) => value !== null);
  const series: Series[] = [
    ...(isMeasured ? [{ label: 'Used', colour: '--series-1', values: used, style: 'area' } as const] : []),
    {
      label: 'Requested',
      colour: '--series-2',
      values: history.map(({ requested }) => requested[field]),
      style: isMeasured ? 'line' : 'area',
    },
    { label: 'Allocatable', colour: '--faint', values: history.map(() => allocatable[field]), style: 'dashed' },
  ];
  const highest = series.flatMap(({ values }) => values).reduce<number>((most, value) => Math.max(most, value ?? 0), 1);
  return {
    stretch,
    endMs,
    timesMs: history.map(({ time }) => Date.parse(time)),
    series,
    top: highest * 1.15,
    steps,
    format,
  };
}

interface NodeChartProps {
  readonly name: string;
  readonly measure: Measure;
  readonly stretch: Stretch;
  readonly pins?: readonly Pin[];
}

function Curve({
  node,
  name,
  measure,
  stretch,
  pins,
  knownUntilMs,
}: NodeChartProps & { node: PastNode; knownUntilMs: number }): VNode {
  const endMs = node.deletedAt ? Date.parse(node.deletedAt) : knownUntilMs;
  const plot = useMemo(
    () => plotOf(node, measure, stretch, endMs),
    [node, measure, stretch.fromMs, stretch.toMs, endMs],
  );
  const deleted: Band[] =
    endMs < knownUntilMs ? [{ label: 'Deleted', tone: 'muted', fromMs: endMs, toMs: knownUntilMs }] : [];
  return (
    <>
      <Chart
        label={`The ${measure} of ${name} over time`}
        plot={plot}
        bands={[...bandsOf(node.history, endMs), ...deleted]}
        pins={pins}
      />
      {node.history.every(({ usage }) => !usage) && (
        <small>Its usage was not measured, so the curve shows what its pods requested.</small>
      )}
    </>
  );
}

export function NodeChart(props: NodeChartProps): VNode {
  const { atMoment, timeMs } = useSession();
  const { name, stretch } = props;
  const endsEarlier = stretch.toMs < timeMs;
  const end = endsEarlier ? { at: { time: isoOf(stretch.toMs) } } : {};
  const query = useQuery(
    NodeHistoryDocument,
    { ...atMoment.variables, ...end, name, since: { time: isoOf(stretch.fromMs) } },
    endsEarlier ? undefined : atMoment.refresh,
  );
  return (
    <Loaded query={query}>
      {({ cluster }): VNode => {
        const node = cluster.pastNodes.items.at(-1);
        return node ? (
          <Curve node={node} knownUntilMs={Date.parse(cluster.time)} {...props} />
        ) : (
          <Empty icon="clock" title={`${name} is not in this stretch of the record`} />
        );
      }}
    </Loaded>
  );
}
