import { tokenFor } from '../client/token.js';
import { type Command, defineCommand } from '../command.js';
import { UsageError } from '../exit.js';
import { kubeconfigOf, kubernetesAddressOf, SPEED } from '../kubernetes-address.js';
import { print } from '../output.js';
import { AT, NAMESPACE, SOURCE_OPTIONS, withTwin } from '../reading.js';

const { data: _data, ...SERVER_OPTIONS } = SOURCE_OPTIONS;

const command: Command = defineCommand({
  description:
    "Print a kubeconfig that points at a running twin. It holds the twin's token, and never touches your own kubeconfig.",
  options: {
    ...SERVER_OPTIONS,
    at: AT,
    speed: SPEED,
    namespace: { ...NAMESPACE, description: "the context's namespace" },
  },
  examples: {
    'For kubectl --kubeconfig, as of 03:12': 'twin kubeconfig --server https://twin.example.com --at 03:12 > then.yaml',
  },
  async run({ options, flags }): Promise<void> {
    const { server: url, serverCa: authorityPem } = options;
    if (!url) throw new UsageError('Name a running twin with --server. For a data folder or a dump, use "twin shell".');
    const token = await tokenFor(url, options);
    if (token && !/^https:/i.test(url))
      throw new UsageError(
        'kubectl sends a token only over HTTPS. Serve with --tls-cert, or use "twin shell --server".',
      );
    const address = await withTwin({ options: { ...options, data: '' }, flags }, (twin) =>
      kubernetesAddressOf(twin, options),
    );
    await print((await kubeconfigOf(address, { url, token, authorityPem }, options.namespace)).trimEnd());
  },
});

export default command;
