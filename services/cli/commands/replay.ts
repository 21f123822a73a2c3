import { CHANGE_FILTER_OPTIONS, changeFilterOf, subjectText } from '../change-list.js';
import type { Client } from '../client/client.js';
import { type Command, defineCommand } from '../command.js';
import { UsageError } from '../exit.js';
import {
  type ChangeFilter,
  ChangesDocument,
  ReplayDocument,
  ReplayEndDocument,
  type ShownChangeFragment,
} from '../generated/operations.js';
import { option, toggle } from '../option.js';
import { printEvent, remark } from '../output.js';
import { type Moment, number } from '../parsers.js';
import { FILE_OPTIONS, READING_OPTIONS, SINCE, withTwin } from '../reading.js';
import { oneLine } from '../terminal.js';

interface Playing {
  readonly from: Moment | undefined;
  readonly speed: number;
  readonly follow: boolean;
  readonly filter: ChangeFilter;
}

async function* changesOf(twin: Client, { from, speed, follow, filter }: Playing): AsyncGenerator<ShownChangeFragment> {
  const { cluster: end } = await twin.query(ReplayEndDocument);
  const hasPast = from && ('time' in from ? from.time <= end.time : from.sequence <= end.sequence);
  if (hasPast) {
    const variables = { from, to: { sequence: end.sequence }, speed, filter };
    for await (const { replay } of twin.subscribe(ReplayDocument, variables)) yield replay.change;
  } else if (!follow) remark(`The stretch is empty: it ends at ${end.time}, sequence ${end.sequence}.`);
  if (!follow) return;
  for await (const { changes } of twin.subscribe(ChangesDocument, { after: end.sequence, filter })) yield changes;
}

function lineOf(change: ShownChangeFragment): string {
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
