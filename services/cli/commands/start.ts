import { type Command, defineCommand } from '../command.js';
import { launch } from '../launch/launch.js';
import { SERVE_OPTIONS, servingOf, sourceOf } from '../launch/sources.js';

const command: Command = defineCommand({
  description:
    'As "twin serve" where a kubeconfig or a service account names a cluster, and as "twin demo" where none does. ' +
    'It prints which. "npm start" runs this.',
  options: SERVE_OPTIONS,
  examples: { 'See the twin at work, with a cluster or without': 'twin start' },
  async run({ options }): Promise<void> {
    const source = await sourceOf(options);
    if (source) await launch(servingOf(options, source));
    else await (await import('../launch/demo.js')).serveDemo(options, 'No kubeconfig names a cluster. ');
  },
});

export default command;
