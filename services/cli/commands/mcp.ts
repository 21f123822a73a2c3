import { serveMcpOnStdio } from '../../api/index.js';
import type { Client } from '../client/client.js';
import { type Command, defineCommand } from '../command.js';
import { remark } from '../output.js';
import { AT, FILE_OPTIONS, SOURCE_OPTIONS, withTwin } from '../reading.js';
import { SIMULATION_OPTIONS } from '../settings/simulation.js';

const command: Command = defineCommand({
  description:
    'Answer an AI assistant over the Model Context Protocol, on stdin and stdout. Its tools only read. --cluster and --at ' +
    'are for the calls that name none.',
  operands: { '[paths...]': 'dumps, bundles or recordings to read, in place of a data folder or a server' },
  options: { ...SOURCE_OPTIONS, at: AT, ...FILE_OPTIONS, ...SIMULATION_OPTIONS },
  examples: {
    "In an assistant's settings, for a running twin": 'twin mcp --server https://twin.example.com',
    'For a support bundle': 'twin mcp bundle.tar.gz',
  },
  async run(invocation): Promise<void> {
    const { cluster, at } = invocation.options;
    const serve = async ({ transport }: Client): Promise<void> =>
      serveMcpOnStdio({
        async graphql(question): Promise<string> {
          for await (const response of transport.responses(question)) return response;
          throw new Error('The twin gave no answer.');
        },
        kubernetes: await transport.kubernetes(),
        onFault: (error): void => remark((error as Error).stack ?? String(error)),
        cluster,
        at,
      });
    await withTwin(invocation, serve, invocation.operands);
  },
});

export default command;
