import type { NamedCaller } from '../../api/index.js';
import { type Option, option, section, setting, toggle } from '../option.js';
import { duration, text } from '../parsers.js';
import { tokenIn } from './core.js';

const CALLERS: Option<NamedCaller[] | undefined> = section(
  'callers',
  "named tokens and a sign-in proxy's users, each with what it may read",
  (z) => {
    const names = z.array(z.string().min(1)).min(1).optional();
    const namespace = z.string().regex(/^[a-z\d](?:[-a-z\d]*[a-z\d])?$/, 'Expected the name of a namespace');
    const digest = z.string().regex(/^[\da-f]{64}$/i, "Expected the token's SHA-256 in hex, never the token");
    const caller = z.strictObject({
      name: z.string().min(1),
      sha256: digest.toLowerCase().optional(),
      users: names,
      groups: names,
      clusters: names,
      // Forgetting it must not open the whole cluster.
      namespaces: z
        .union([z.literal('all'), z.array(namespace).min(1)], 'Expected a list of namespaces, or "all"')
        .transform((given) => (given === 'all' ? undefined : given)),
    });
    return z.array(
      caller.refine(({ sha256, users, groups }) => sha256 ?? users ?? groups, 'Give sha256, users or groups'),
    );
  },
);

/** Who else may ask, besides the holder of the one token. */
export const ACCESS_OPTIONS = {
  kubeAuth: setting(
    toggle('--kube-auth', "take the watched cluster's tokens: each caller reads the namespaces where it may list pods"),
  ),
  kubeAuthGrace: setting(
    option(
      '--kube-auth-grace <duration>',
      'how long recent callers go on while the API server is away',
      duration,
      '1h',
    ),
  ),
  callers: CALLERS,
  proxySecretFile: setting(
    option(
      '--proxy-secret-file <file>',
      "trust a sign-in proxy's user and groups when it sends this as X-Twin-Proxy-Secret",
      tokenIn,
    ),
  ),
  proxyUserHeader: setting(option('--proxy-user-header <name>', 'its header for the user', text, 'X-Forwarded-User')),
  proxyGroupsHeader: setting(
    option('--proxy-groups-header <name>', 'its header for the groups', text, 'X-Forwarded-Groups'),
  ),
  accessLog: setting(option('--access-log <file>', 'append who asked what to this file; - is stdout', text)),
} as const;

export const KUBE_TOKEN: Option<boolean> = setting(
  toggle('--kube-token', "with --server and no token: send the token of the kubeconfig's current context"),
);
