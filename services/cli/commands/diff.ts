import { CHANGE_FILTER_OPTIONS, changeFilterOf, subjectText } from '../change-list.js';
import type { Client } from '../client/client.js';
import { type Command, defineCommand } from '../command.js';
import { UsageError } from '../exit.js';
import { DiffDocument, type DiffQuery, RecordedKindsDocument } from '../generated/operations.js';
import { toggle } from '../option.js';
import { printResult, remark } from '../output.js';
import { FILE_OPTIONS, READING_OPTIONS, SINCE, withTwin } from '../reading.js';
import { table } from '../terminal.js';

type Difference = DiffQuery['cluster']['diff']['items'][number];

/** RFC 6902. */
type Patch = readonly { readonly op: string; readonly path: string; readonly value?: unknown }[];

/** They differ between any two moments, and would bury the rest. */
const NOISY_KINDS: readonly string[] = ['Event', 'NodeMetrics', 'PodMetrics'];

async function quietKindsOf(twin: Client): Promise<string[]> {
  const { cluster } = await twin.query(RecordedKindsDocument);
  return cluster.coverage.kinds.filter((kind) => !NOISY_KINDS.includes(kind));
}

function withPatch(difference: Difference): string {
  const operations = ((difference.patch ?? []) as Patch).map(({ op, path, value }) =>
    `    ${op} ${path} ${JSON.stringify(value) ?? ''}`.trimEnd(),
  );
  return [`${difference.type} ${subjectText(difference)}: ${difference.summary}`, ...operations].join('\n');
}

function asTable(differences: readonly Difference[]): string {
  return table(differences, {
    CHANGE: ({ type }) => type,
    OBJECT: subjectText,
    'LAST BY': ({ actor }) => actor,
    DIFFERENCE: ({ summary }) => summary,
  });
}

const command: Command = defineCommand({
  description:
    'Show the net difference between two moments, one line for each object. What came and went, or changed and ' +
    'changed back, is left out; so are Events and usage, unless --kind names them.',
  operands: { '[paths...]': 'recordings or dumps to answer from, in place of a data folder' },
  options: {
    since: SINCE,
    ...CHANGE_FILTER_OPTIONS,
    patch: toggle('--patch', 'also show each changed field'),
    ...READING_OPTIONS,
    ...FILE_OPTIONS,
  },
  examples: {
    'What differs from an hour ago': 'twin diff --since 1h',
    'What a deployment changed, field by field': 'twin diff --since 2h --at 1h -n shop --kind deploy --patch',
  },
  async run(invocation): Promise<void> {
    const { options, operands } = invocation;
    const { since } = options;
    if (!since) throw new UsageError('Say what to compare with, as in --since 1h.');
    const differences = await withTwin(
      invocation,
      async (twin) => {
        const variables = {
          since,
          filter: changeFilterOf({ ...options, kind: options.kind ?? (await quietKindsOf(twin)) }),
          patch: options.patch || options.output !== 'table',
        };
        return twin.all(DiffDocument, variables, ({ cluster }) => cluster.diff);
      },
      operands,
    );
    if (differences.length === 0 && options.output === 'table') return remark('Nothing differs.');
    await printResult(options.output, differences, (all) =>
      options.patch ? all.map(withPatch).join('\n') : asTable(all),
    );
  },
});

export default command;
