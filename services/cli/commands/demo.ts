import { type Command, defineCommand } from '../command.js';
import { LISTENING_OPTIONS, QUERY_OPTIONS } from '../settings/serving.js';
import { SIMULATION_OPTIONS } from '../settings/simulation.js';

const command: Command = defineCommand({
  description:
    'Serve incidents that were recorded from real Kubernetes, one cluster each. It reaches no cluster and keeps nothing.',
  options: { ...LISTENING_OPTIONS, ...QUERY_OPTIONS, ...SIMULATION_OPTIONS },
  examples: {
    'Serve the demo, then open the address that it prints': 'twin demo',
    'Ask it from another terminal': 'twin cascades --server http://localhost:4000 --cluster memory-pressure',
  },
  async run({ options }): Promise<void> {
    await (await import('../launch/demo.js')).serveDemo(options);
  },
});

export default command;
