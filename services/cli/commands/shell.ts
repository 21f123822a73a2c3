import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { constants, tmpdir } from 'node:os';
import { join } from 'node:path';
import { type KubernetesApi, listen } from '../../api/index.js';
import { InputError, messageOf } from '../../kube/index.js';
import type { Client } from '../client/client.js';
import type { Remote } from '../client/remote.js';
import { type Command, defineCommand } from '../command.js';
import { kubeconfigOf, kubernetesAddressOf, SPEED } from '../kubernetes-address.js';
import { remark, warn } from '../output.js';
import { AT, NAMESPACE, SOURCE_OPTIONS, withTwin } from '../reading.js';

const LOOPBACK = '127.0.0.1';

/** Over TLS, because only then does kubectl send the secret that keeps this machine's other users out. */
async function withPrivateServer(kubernetes: KubernetesApi, work: (server: Remote) => Promise<void>): Promise<void> {
  const { generate } = await import('selfsigned');
  const { cert, private: key } = await generate([{ name: 'commonName', value: 'twin shell' }], {
    keyType: 'ec',
    algorithm: 'sha256',
    extensions: [{ name: 'subjectAltName', altNames: [{ type: 7, ip: LOOPBACK }] }],
  });
  const token = randomBytes(32).toString('base64url');
  const server = await listen(
    {
      host: LOOPBACK,
      port: 0,
      token,
      allowedHosts: [],
      tls: { cert, key },
      onFault: (error) => warn(messageOf(error)),
    },
    { kubernetes: () => kubernetes, obstacles: () => [], metrics: async () => '' },
  );
  try {
    await work({ url: server.url, token, authorityPem: cert });
  } finally {
    await server.close();
  }
}

/** Gives the program's exit status. This process outlives it whatever the signal, so that it can tidy up. */
async function runWith(kubeconfig: string, [program = '', ...words]: readonly string[]): Promise<number> {
  const folder = mkdtempSync(join(tmpdir(), 'twin-shell-'));
  try {
    const env = { ...process.env, KUBECONFIG: join(folder, 'kubeconfig'), KUBECACHEDIR: join(folder, 'cache') };
    writeFileSync(env.KUBECONFIG, kubeconfig, { mode: 0o600 });
    const child = spawn(program, words, { env, stdio: 'inherit' });
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT'] as const)
      process.on(signal, () => child.kill(signal));
    const [status, signal] = await once(child, 'exit').catch((error) => {
      throw new InputError(
        `Cannot run "${program}": ${error.code === 'ENOENT' ? 'it is not on PATH' : error.message}.`,
      );
    });
    return status ?? 128 + constants.signals[signal as NodeJS.Signals];
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

const command: Command = defineCommand({
  description:
    'Run a shell, or the command after --, with KUBECONFIG pointing at a private, read-only copy of the cluster at any moment.',
  operands: { '[paths...]': 'dumps, bundles or recordings to read, in place of a data folder or a server' },
  options: {
    ...SOURCE_OPTIONS,
    at: AT,
    speed: SPEED,
    namespace: { ...NAMESPACE, description: "the context's namespace" },
  },
  examples: {
    'The pods as they were at 03:12': 'twin shell --at 03:12 -- kubectl get pods',
    'Browse a support bundle': 'twin shell bundle.tar.gz',
    'Replay the last hour in k9s, ten times as fast': 'twin shell --at 1h --speed 10 -- k9s',
  },
  async run(invocation): Promise<void> {
    const { options, operands } = invocation;
    const given = process.argv.includes('--') ? process.argv.slice(process.argv.indexOf('--') + 1) : [];
    const files = operands.slice(0, operands.length - given.length);
    const work = async (twin: Client): Promise<void> => {
      const address = await kubernetesAddressOf(twin, options);
      await withPrivateServer(await twin.transport.kubernetes(), async (server) => {
        const kubeconfig = await kubeconfigOf(address, server, options.namespace);
        if (given.length > 0) {
          process.exitCode = await runWith(kubeconfig, given);
          return;
        }
        remark(
          `In this shell, kubectl reads the twin: cluster "${address.cluster}" as of ${address.time}. "exit" leaves it.`,
        );
        process.exitCode = await runWith(kubeconfig, [process.env.SHELL ?? process.env.ComSpec ?? 'sh']);
        remark('Left the twin. kubectl reaches your own clusters again.');
      });
    };
    await withTwin(invocation, work, files);
  },
});

export default command;
