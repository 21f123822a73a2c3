import { isLoopback } from '../../api/index.js';
import type { Listening } from '../../server/index.js';
import { UsageError } from '../exit.js';
import type { Values } from '../option.js';
import type { LISTENING_OPTIONS } from '../settings/serving.js';

/** Refuses any set-up that would show a cluster to the network by accident. */
export function httpOptionsOf(options: Values<typeof LISTENING_OPTIONS>): Listening {
  const { host, port, auth, allowHost, tlsCert: cert, tlsKey: key } = options;
  const token = options.tokenFile ?? options.token;
  if (token !== undefined && !auth) throw new UsageError('--no-auth and a token contradict each other. Drop one.');
  if (token === undefined && auth && !isLoopback(host))
    throw new UsageError(
      `Other machines can reach ${host}, so the twin needs a token: set TWIN_TOKEN or pass --token-file. ` +
        'Behind a proxy that checks access, pass --no-auth.',
    );
  if ((cert === undefined) !== (key === undefined)) throw new UsageError('--tls-cert and --tls-key go together.');
  return {
    host,
    port,
    token,
    allowedHosts: allowHost,
    tls: cert === undefined || key === undefined ? undefined : { cert, key },
  };
}
