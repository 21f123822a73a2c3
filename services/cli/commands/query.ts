import { InputError, isFields } from '../../kube/index.js';
import { type Command, defineCommand } from '../command.js';
import { UsageError } from '../exit.js';
import { option } from '../option.js';
import { printEvent, printResult } from '../output.js';
import { choice, fileText, text } from '../parsers.js';
import { AT, SOURCE_OPTIONS, withTwin } from '../reading.js';
import { SIMULATION_OPTIONS } from '../settings/simulation.js';

function jsonObject(given: string): Readonly<Record<string, unknown>> {
  const value: unknown = JSON.parse(given);
  if (!isFields(value)) throw new Error('Expected a JSON object, such as {"name": "web"}.');
  return value;
}

const command: Command = defineCommand({
  description:
    'Run a GraphQL document and print the response; for a subscription, one line for each event. --cluster and --at ' +
    'fill in the arguments that the document leaves out.',
  operands: { '[document]': 'the query, or - to read it from stdin' },
  options: {
    file: option('-f, --file <file>', 'read the document from this file', fileText),
    variables: option('--variables <json>', 'the variables, as a JSON object', jsonObject),
    operation: option('--operation <name>', 'the operation to run, where the document has several', text),
    ...SOURCE_OPTIONS,
    at: AT,
    output: option('-o, --output <format>', 'json or yaml', choice(['json', 'yaml']), 'json'),
    ...SIMULATION_OPTIONS,
  },
  examples: {
    'What is in the data folder': "twin query '{ clusters { name sequence time } }'",
    'The nodes of ten minutes ago': "twin query '{ cluster { nodes { items { name ready } } } }' --at 10m",
    'Follow a running twin': "twin query 'subscription { changes { summary } }' --server http://localhost:4000",
  },
  async run(invocation): Promise<void> {
    const { options, operands } = invocation;
    if ((options.file === undefined) === (operands[0] === undefined))
      throw new UsageError("Give one document: as in twin query '{ clusters { name } }', or with --file.");
    const written = options.file ?? (operands[0] === '-' ? await fileText('-') : (operands[0] as string));
    const { aimed, isSubscription } = await import('../client/aim.js').then(({ aim }) => aim(written, options));
    await withTwin(invocation, async (twin) => {
      for await (const response of twin.responses(aimed, options.variables, options.operation)) {
        await (isSubscription ? printEvent : printResult)(options.output, response, String);
        if (response.errors) throw new InputError(response.errors[0]?.message ?? 'The response has errors.');
      }
    });
  },
});

export default command;
