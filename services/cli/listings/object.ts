import { holdsPlaceholder, InputError, REDACTED } from '../../kube/index.js';
import { type Action, defineCommand } from '../command.js';
import { UsageError } from '../exit.js';
import { ManifestDocument } from '../generated/operations.js';
import { option } from '../option.js';
import { printResult, warn } from '../output.js';
import { choice, text } from '../parsers.js';
import { AT, SOURCE_OPTIONS, withTwin } from '../reading.js';

export const object: Action = defineCommand({
  description: 'Print any recorded object as the API server sent it, but for redaction.',
  operands: { '<object>': 'as deploy/web or node/node-3' },
  options: {
    namespace: option('-n, --namespace <name>', 'its namespace', text, 'default'),
    ...SOURCE_OPTIONS,
    at: AT,
    output: option('-o, --output <format>', 'yaml or json', choice(['yaml', 'json']), 'yaml'),
  },
  examples: { 'A Deployment as it was yesterday': 'twin get object deploy/web -n shop --at 24h' },
  async run(invocation): Promise<void> {
    const { namespace, output } = invocation.options;
    const [spelling = ''] = invocation.operands;
    const [, kind = '', name] = /^([^/]+)\/(.+)$/.exec(spelling) ?? [];
    if (!name) throw new UsageError(`Name the object with its kind, as deploy/web, not "${spelling}".`);
    const { cluster } = await withTwin(invocation, (twin) => twin.query(ManifestDocument, { kind, namespace, name }));
    if (!cluster.object) throw new InputError(`There is no ${spelling} at ${cluster.time}. Check -n and --at.`);
    if (holdsPlaceholder(cluster.object))
      warn(`Hidden values stand as "${REDACTED}" in this output. Do not apply it: that text would replace them.`);
    await printResult(output, cluster.object, String);
  },
});
