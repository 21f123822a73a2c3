import type { z as Zod, ZodType } from 'zod';
import { FINDING_KINDS, SEVERITIES } from '../analysis/index.js';
import { messageOf, parseSelector } from '../kube/index.js';
import { DEFAULT_ROUTE, type Route } from './route.js';

export const RECEIVER_TYPES = ['alertmanager', 'webhook', 'slack'] as const;
export type ReceiverType = (typeof RECEIVER_TYPES)[number];

export interface ReceiverConfig {
  /** The receiver's queue is stored under it. */
  readonly name: string;
  readonly type: ReceiverType;
  readonly url?: string;
  readonly urlFile?: string;
  readonly secret?: string;
  readonly secretFile?: string;
  readonly tokenFile?: string;
  readonly headers?: Readonly<Record<string, string>>;
  readonly labels?: Readonly<Record<string, string>>;
  readonly routes?: readonly Route[];
}

export interface AlertsConfig {
  /** The host name of the one replica that sends to webhooks and Slack. */
  readonly sender?: string;
  readonly receivers: readonly ReceiverConfig[];
}

/** The `alerts` key of the configuration file, and the flags that cover the simple case. */
export interface AlertSettings {
  readonly alerts?: AlertsConfig;
  readonly alertmanager?: readonly string[];
  readonly webhook?: readonly string[];
  readonly slack?: readonly string[];
  readonly webhookSecret?: string;
  readonly webhookSecretFile?: string;
}

function routeSchema(z: typeof Zod, parseDurationMs: (text: string) => number): ZodType<Route> {
  const names = z.array(z.string().regex(/^[^*]+\*?$|^\*$/, 'Write a name, or a prefix and *, such as prod-*')).min(1);
  const kinds = z.array(z.string().toUpperCase().pipe(z.enum(FINDING_KINDS))).min(1);
  const parsedBy = <Value>(parse: (text: string) => Value): ZodType<Value> =>
    z.coerce.string().transform((text, context) => {
      try {
        return parse(text);
      } catch (error) {
        context.addIssue(messageOf(error));
        return z.NEVER;
      }
    });
  return z
    .strictObject({
      clusters: names.optional(),
      kinds: kinds.optional(),
      exceptKinds: kinds.optional(),
      minSeverity: z.string().toUpperCase().pipe(z.enum(SEVERITIES)).default(DEFAULT_ROUTE.minSeverity),
      namespaces: names.optional(),
      selector: parsedBy(parseSelector).optional(),
      namespaceSelector: parsedBy(parseSelector).optional(),
      for: parsedBy(parseDurationMs).default(0),
    })
    .transform(({ for: forMs, ...route }) => ({ ...route, forMs }));
}

/** Takes zod as an argument so that importing the alerter does not load it. */
export function alertsSchema(z: typeof Zod, parseDurationMs: (text: string) => number): ZodType<AlertsConfig> {
  const text = z.string().min(1).optional();
  const receiver = z
    .strictObject({
      name: z.string().regex(/^[\w.-]{1,63}$/, 'Use up to 63 letters, digits, dots, dashes and underscores'),
      type: z.enum(RECEIVER_TYPES),
      url: text,
      urlFile: text,
      secret: text,
      secretFile: text,
      tokenFile: text,
      headers: z.record(z.string(), z.string()).optional(),
      labels: z.record(z.string().regex(/^[a-zA-Z_]\w*$/), z.string().min(1)).optional(),
      routes: z.array(routeSchema(z, parseDurationMs)).min(1).optional(),
    })
    .refine(({ url, urlFile }) => !url !== !urlFile, 'Give one of url and urlFile')
    .refine(({ secret, secretFile }) => !(secret && secretFile), 'Give secret or secretFile, not both')
    .refine(
      ({ type, secret, secretFile }) => type === 'webhook' || !(secret ?? secretFile),
      'Only a webhook has a secret',
    )
    .refine(({ type, labels }) => type === 'alertmanager' || !labels, 'Only an alertmanager has labels');
  return z.strictObject({ sender: text, receivers: z.array(receiver).default([]) });
}
