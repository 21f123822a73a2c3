import { spawn } from 'node:child_process';
import { type Fields, fieldsOf, formatDuration, itemsOf, textOf, textsOf, timeMsOf } from '../../../kube/index.js';
import type { ClusterAccess } from './access.js';

export interface PluginCredential {
  readonly token?: string;
  readonly cert?: string;
  readonly key?: string;
  /** Without it, the credential serves until the API server refuses it. */
  readonly expiresAtMs?: number;
}

const MOST_OUTPUT_CHARACTERS = 1_000_000;
const MOST_COMPLAINT_CHARACTERS = 500;

/** Runs a client-go credential plugin, such as `aws eks get-token` or `gke-gcloud-auth-plugin`. */
export async function runExecPlugin(
  access: ClusterAccess,
  timeoutMs: number,
  signal: AbortSignal,
): Promise<PluginCredential> {
  const exec = fieldsOf(access.user.exec);
  const env: NodeJS.ProcessEnv = { ...process.env, KUBERNETES_EXEC_INFO: execInfoOf(exec, access.cluster) };
  for (const { name, value } of itemsOf(exec.env)) env[String(name)] = String(value ?? '');
  const status = statusIn(await outputOf(exec, env, timeoutMs, signal));
  const credential = {
    token: textOf(status.token),
    cert: textOf(status.clientCertificateData),
    key: textOf(status.clientKeyData),
    expiresAtMs: timeMsOf(status.expirationTimestamp),
  };
  if (credential.token || (credential.cert && credential.key)) return credential;
  throw new Error(`the credential plugin ${exec.command} printed no ExecCredential with a token or a certificate`);
}

function execInfoOf(exec: Fields, cluster: Fields): string {
  const extension = itemsOf(cluster.extensions).find(({ name }) => name === 'client.authentication.k8s.io/exec');
  const described = { ...cluster, extensions: undefined, config: extension?.extension };
  return JSON.stringify({
    apiVersion: exec.apiVersion,
    kind: 'ExecCredential',
    spec: { interactive: false, cluster: exec.provideClusterInfo === true ? described : undefined },
  });
}

function statusIn(output: string): Fields {
  try {
    return fieldsOf(fieldsOf(JSON.parse(output)).status);
  } catch {
    // The parser's message would quote the output, which is secret.
    return {};
  }
}

function outputOf(exec: Fields, env: NodeJS.ProcessEnv, timeoutMs: number, signal: AbortSignal): Promise<string> {
  const command = String(exec.command);
  return new Promise((resolve, reject) => {
    const child = spawn(command, textsOf(exec.args), { env, signal, stdio: ['ignore', 'pipe', 'pipe'] });
    let output = '';
    let complaint = '';
    const fail = (what: string): void => {
      clearTimeout(timer);
      child.kill('SIGKILL');
      // A process that the plugin started may still hold the pipes.
      child.stdout.destroy();
      child.stderr.destroy();
      const detail = complaint.trim().replace(/\s+/g, ' ');
      reject(new Error(`the credential plugin ${command} ${what}${detail && `: ${detail}`}`));
    };
    const timer = setTimeout(() => fail(`did not finish in ${formatDuration(timeoutMs)}`), timeoutMs);
    child.stdout.setEncoding('utf8').on('data', (text: string) => {
      output += text;
      if (output.length > MOST_OUTPUT_CHARACTERS) fail('printed too much');
    });
    child.stderr.setEncoding('utf8').on('data', (text: string) => {
      // It may be asking the person at the terminal to sign in.
      if (process.stderr.isTTY) process.stderr.write(text);
      complaint = (complaint + text).slice(-MOST_COMPLAINT_CHARACTERS);
    });
    child.on('error', (error: NodeJS.ErrnoException) => {
      const isMissing = error.code === 'ENOENT';
      complaint = isMissing ? (textOf(exec.installHint) ?? '') : error.message;
      fail(isMissing ? 'is not installed' : 'could not run');
    });
    child.on('close', (code) => {
      if (code !== 0) return fail('failed');
      clearTimeout(timer);
      resolve(output);
    });
  });
}
