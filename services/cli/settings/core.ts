import { type Option, option, repeated, secret, setting } from '../option.js';
import { choice, fileText, httpUrl, text } from '../parsers.js';

/** It travels in a header, and the message must not repeat it. */
function token(given: string): string {
  if (!/^[!-~]+$/.test(given)) throw new Error('Expected a token: one word of ASCII letters, digits and signs.');
  return given;
}

export async function tokenIn(path: string): Promise<string> {
  return token((await fileText(path)).trim());
}

export const DATA: Option<string> = setting(option('--data <folder>', 'the data folder', text, 'twin-data'));

export const CLUSTER: Option<string | undefined> = setting(
  option('--cluster <name>', 'the cluster, where there is more than one', text),
);

export const SERVER: Option<string | undefined> = setting(
  option('--server <url>', 'ask this running twin, not a data folder', httpUrl),
);

export const SERVER_CA: Option<string | undefined> = setting(
  option('--server-ca <file>', "trust this PEM authority for the server's certificate", fileText),
);

export const TOKEN: Option<string | undefined> = secret('token', "the API's bearer token", token);

export const AUDIT_TOKEN_FILE: Option<string | undefined> = setting(
  option(
    '--audit-token-file <file>',
    "take an API server's audit webhook at /audit/CLUSTER, with this bearer token",
    tokenIn,
  ),
);

/** Its value is the token. */
export const TOKEN_FILE: Option<string | undefined> = setting(
  option('--token-file <file>', "a file that holds the API's bearer token", tokenIn),
);

export const LOG_LEVEL: Option<'debug' | 'info' | 'warn' | 'error' | 'silent'> = setting(
  option(
    '--log-level <level>',
    'debug, info, warn, error or silent',
    choice(['debug', 'info', 'warn', 'error', 'silent']),
    'info',
  ),
);

export const KUBECONFIG: Option<string | undefined> = setting(
  option('--kubeconfig <file>', 'the kubeconfig; else KUBECONFIG, ~/.kube/config or the service account', text),
);

export const CONTEXTS: Option<string[]> = setting(
  repeated('--context <name>', 'a kubeconfig context to watch, in place of the current one', text),
);
