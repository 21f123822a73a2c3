import { isLoopback } from '../../api/index.js';
import { UsageError } from '../exit.js';

interface TokenOptions {
  readonly token?: string;
  readonly tokenFile?: string;
  readonly kubeToken: boolean;
}

/** The kubeconfig's token opens the cluster too, so it is sent only when asked for, and never in the clear. */
export async function tokenFor(
  server: string,
  { token, tokenFile, kubeToken }: TokenOptions,
): Promise<string | undefined> {
  const own = tokenFile ?? token;
  if (own !== undefined || !kubeToken) return own;
  const { protocol, hostname } = new URL(server);
  if (protocol !== 'https:' && !isLoopback(hostname))
    throw new UsageError("--kube-token sends the cluster's token only over HTTPS, or to this machine.");
  const { ApiClient, findClusters } = await import('../../ingester/index.js');
  const [access] = await findClusters();
  const found = access && (await new ApiClient(access).bearerToken());
  if (found) return found;
  const lack = access ? `the context "${access.name}" signs in without one` : 'there is no current context';
  throw new UsageError(
    `--kube-token needs a token, and ${lack}. Set TWIN_TOKEN, to that of "kubectl create token" say.`,
  );
}
