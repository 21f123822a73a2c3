import { CHANGE_FIELDS, CHANGE_FILTER_OPTIONS, changeFilterOf, type ShownChange, subjectText } from '../change-list.js';
import type { Client } from '../client/client.js';
import { type Command, defineCommand } from '../command.js';
import { UsageError } from '../exit.js';
import { option, toggle } from '../option.js';
import { printEvent, remark } from '../output.js';
import { type Moment, number } from '../parsers.js';
import { FILE_OPTIONS, READING_OPTIONS, SINCE, withTwin } from '../reading.js';
import { oneLine } from '../terminal.js';

const ENDS = `query ($cluster: String, $at: At) { cluster(name: $cluster, at: $at) { sequence time } }`;

const REPLAY = `subscription ($cluster: String, $from: At!, $to: At, $speed: Float, $filter: ChangeFilter) {
  replay(cluster: $cluster, from: $from, to: $to, speed: $speed, filter: $filter) { change { ${CHANGE_FIELDS} } }
}`;

const CHANGES = `subscription ($cluster: String, $after: SafeInt, $filter: ChangeFilter) {
  changes(cluster: $cluster, after: $after, filter: $filter) { ${CHANGE_FIELDS} }
}`;

interface Playing {
  readonly from: Moment | undefined;
  readonly speed: number;
  readonly follow: boolean;
  readonly filter: object;
}

async function* changesOf(twin: Client, { from, speed, follow, filter }: Playing): AsyncGenerator<ShownChange> {
  const { cluster: end } = await twin.query<{ cluster: { sequence: number; time: string } }>(ENDS);
  const hasPast = from && ('time' in from ? from.time <= end.time : from.sequence <= end.sequence);
  if (hasPast) {
    const variables = { from, to: { sequence: end.sequence }, speed, filter };
    for await (const { replay } of twin.subscribe<{ replay: { change: ShownChange } }>(REPLAY, variables))
      yield replay.change;
  } else if (!follow) remark(`The stretch is empty: it ends at ${end.time}, sequence ${end.sequence}.`);
  if (!follow) return;
  for await (const { changes } of twin.subscribe<{ changes: ShownChange }>(CHANGES, { after: end.sequence, filter }))
    yield changes;
}

function lineOf(change: ShownChange): string {
  const { time, sequence, summary, actor } = change;
  return oneLine(
    `${time} ${String(sequence).padStart(7)}  ${subjectText(change)}: ${summary}${actor ? `  [${actor}]` : ''}`,
  );
}

const command: Command = defineCommand({
  description:
    'Print the changes from --since up to --at, in order: time, sequence, object, what changed, and by whom.',
  operands: { '[paths...]': 'recordings or audit logs to answer from, in place of a data folder' },
  options: {
    since: SINCE,
    speed: option('--speed <factor>', 'so many times as fast as it happened; 0 does not wait', number(0), '0'),
    follow: toggle('-f, --follow', 'go on with new changes as they come; without --since, only those'),
    ...CHANGE_FILTER_OPTIONS,
    ...READING_OPTIONS,
    ...FILE_OPTIONS,
  },
  examples: {
    "One node's last half hour": 'twin replay --since 30m --node node-3',
    'An incident at ten times its speed':
      'twin replay --since 2026-03-01T14:00:00Z --at 2026-03-01T14:20:00Z --speed 10',
    'Follow a namespace live': 'twin replay -f -n shop --server http://localhost:4000',
  },
  async run(invocation): Promise<void> {
    const { options, operands } = invocation;
    const { since, speed, follow } = options;
    if (follow && (options.at || operands.length > 0))
      throw new UsageError('--follow goes with neither --at nor files.');
    const playing = {
      from: since ?? (follow ? undefined : { sequence: 0 }),
      speed,
      follow,
      filter: changeFilterOf(options),
    };
    await withTwin(
      invocation,
      async (twin) => {
        for await (const change of changesOf(twin, playing)) await printEvent(options.output, change, lineOf);
      },
      operands,
    );
  },
});

export default command;
