import { type Command, defineCommand } from '../command.js';
import { launch } from '../launch/launch.js';
import { requireSource, SERVE_OPTIONS, servingOf } from '../launch/sources.js';

const command: Command = defineCommand({
  description:
    'Watch clusters, or follow them through Kafka, and send alerts. Serve the console at /, GraphQL at /graphql, ' +
    'and /healthz, /readyz and /metrics. It only reads the clusters.',
  options: SERVE_OPTIONS,
  examples: {
    "Watch the current kubeconfig's cluster": 'twin serve',
    'Watch two, and alert': 'twin serve --context prod --context staging --alertmanager http://localhost:9093',
    'Serve what was imported': 'twin serve --data incident --no-watch',
    'Serve to other machines': 'twin serve --host 0.0.0.0 --token-file token --tls-cert tls.crt --tls-key tls.key',
  },
  async run({ options }): Promise<void> {
    await launch(servingOf(options, await requireSource(options)));
  },
});

export default command;
