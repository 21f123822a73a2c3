import { type Command, defineCommand } from '../command.js';
import { PostmortemDocument } from '../generated/operations.js';
import { option } from '../option.js';
import { printResult } from '../output.js';
import { text } from '../parsers.js';
import { FILE_OPTIONS, NAMESPACE, READING_OPTIONS, SINCE, withTwin } from '../reading.js';

const command: Command = defineCommand({
  description:
    'Write a postmortem in Markdown: impact, root cause, what changed, a timeline, what made it worse and what would ' +
    'have prevented it.',
  operands: { '[paths...]': 'answer from these dumps or recordings, without importing them' },
  options: {
    since: SINCE,
    namespace: NAMESPACE,
    finding: option('--finding <id>', 'only the incident that this finding belongs to', text),
    ...READING_OPTIONS,
    ...FILE_OPTIONS,
  },
  examples: {
    'Last night': 'twin postmortem --since 12h > postmortem.md',
    'One team, one stretch of time': 'twin postmortem -n shop --since 2026-03-01T02:00:00Z --at 2026-03-01T04:00:00Z',
    'From a recording': 'twin postmortem demo/rolling-drain.jsonl.gz',
  },
  async run(invocation): Promise<void> {
    const { since, namespace, finding, output } = invocation.options;
    const { cluster } = await withTwin(
      invocation,
      (twin) => twin.query(PostmortemDocument, { since, namespace, finding }),
      invocation.operands,
    );
    await printResult(output, cluster, ({ postmortem }) => postmortem.trimEnd());
  },
});

export default command;
