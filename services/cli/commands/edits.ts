import { CHANGE_FILTER_OPTIONS, changeFilterOf, subjectText } from '../change-list.js';
import { type Command, defineCommand } from '../command.js';
import { EditsDocument, type EditsQuery } from '../generated/operations.js';
import { toggle } from '../option.js';
import { printResult, remark } from '../output.js';
import { FILE_OPTIONS, READING_OPTIONS, SINCE, withTwin } from '../reading.js';
import { oneLine, table } from '../terminal.js';

type ShownEdit = EditsQuery['cluster']['edits']['items'][number];

function authorOf({ user, actor }: ShownEdit): string | null {
  return user && actor ? `${user}, with ${actor}` : (user ?? actor);
}

function withFields(edit: ShownEdit): string {
  const shown = (value: unknown): string => (value === null ? 'none' : JSON.stringify(value));
  const author = authorOf(edit);
  return [
    oneLine(`${edit.time} ${subjectText(edit)}: ${edit.summary}${author ? `  [${author}]` : ''}`),
    ...edit.fields.map(
      ({ path, from, to, hidden }) =>
        `    ${oneLine(`${path}: ${hidden ? 'hidden' : `${shown(from)} → ${shown(to)}`}`)}`,
    ),
  ].join('\n');
}

function asTable(edits: readonly ShownEdit[]): string {
  return table(edits, {
    TIME: ({ time }) => time.replace(/\.\d+Z$/, 'Z'),
    OBJECT: subjectText,
    BY: authorOf,
    EDIT: ({ summary }) => summary,
  });
}

const command: Command = defineCommand({
  description:
    'List what people and pipelines created, changed and deleted, newest first. Status, and what controllers did in ' +
    'answer, are left out. Only an audit log tells who deleted an object or removed a field.',
  operands: { '[paths...]': 'recordings or audit logs to answer from, in place of a data folder' },
  options: {
    since: SINCE,
    ...CHANGE_FILTER_OPTIONS,
    fields: toggle('--fields', 'also show each field, with its old and its new value'),
    ...READING_OPTIONS,
    ...FILE_OPTIONS,
  },
  examples: {
    'What was changed in a namespace in the last hour': 'twin edits -n shop --since 1h',
    'Every edit of a ConfigMap, field by field': 'twin edits -n shop --kind cm --name settings --fields',
  },
  async run(invocation): Promise<void> {
    const { options, operands } = invocation;
    const variables = { since: options.since, filter: changeFilterOf(options) };
    const edits = await withTwin(
      invocation,
      (twin) => twin.all(EditsDocument, variables, ({ cluster }) => cluster.edits),
      operands,
    );
    if (edits.length === 0 && options.output === 'table')
      return remark(
        'No edit is recorded. One that was made before the record begins, or to a kind that it lacks, does not show.',
      );
    await printResult(options.output, edits, (all) => (options.fields ? all.map(withFields).join('\n') : asTable(all)));
  },
});

export default command;
