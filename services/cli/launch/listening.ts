import { isLoopback } from '../../api/index.js';
import type { Listening } from '../../server/index.js';
import { UsageError } from '../exit.js';
import type { Values } from '../option.js';
import type { ACCESS_OPTIONS } from '../settings/access.js';
import type { LISTENING_OPTIONS } from '../settings/serving.js';

/** Refuses any set-up that would show a cluster to the network by accident. */
export function httpOptionsOf(
  options: Values<typeof LISTENING_OPTIONS> & Partial<Values<typeof ACCESS_OPTIONS>>,
): Listening {
  const { host, port, auth, allowHost, tlsCert: cert, tlsKey: key } = options;
  const token = options.tokenFile ?? options.token;
  if (token !== undefined && !auth) throw new UsageError('--no-auth and a token contradict each other. Drop one.');
  const { callers, kubeAuth, proxySecretFile: secret, proxyUserHeader = '', proxyGroupsHeader = '' } = options;
  const hasCallers = callers !== undefined || kubeAuth || secret !== undefined;
  if (hasCallers && !auth)
    throw new UsageError(
      '--no-auth lets anyone read everything, which defeats --kube-auth, "callers" and a sign-in proxy.',
    );
  const namesUsers = callers?.some(({ users, groups }) => users ?? groups) ?? false;
  if (namesUsers && secret === undefined)
    throw new UsageError(
      'Users and groups under "callers" come from a sign-in proxy, which needs --proxy-secret-file.',
    );
  if (secret !== undefined && !namesUsers && !kubeAuth)
    throw new UsageError('Say what a sign-in proxy\'s users may read: pass --kube-auth, or name them under "callers".');
  if (token === undefined && !hasCallers && auth && !isLoopback(host))
    throw new UsageError(
      `Other machines can reach ${host}, so the twin needs a token: set TWIN_TOKEN or pass --token-file. ` +
        'Behind a proxy that checks access, pass --no-auth.',
    );
  if ((cert === undefined) !== (key === undefined)) throw new UsageError('--tls-cert and --tls-key go together.');
  return {
    host,
    port,
    token,
    callers,
    proxy: secret === undefined ? undefined : { secret, userHeader: proxyUserHeader, groupsHeader: proxyGroupsHeader },
    allowedHosts: allowHost,
    tls: cert === undefined || key === undefined ? undefined : { cert, key },
  };
}
