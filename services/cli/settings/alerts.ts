import type { AlertsConfig } from '../../alerter/index.js';
import { type Option, option, repeated, secret, section, setting } from '../option.js';
import { duration, httpUrl, text } from '../parsers.js';

const ALERTS: Option<AlertsConfig | undefined> = section('alerts', 'alert receivers and their routes', async (z) =>
  (await import('../../alerter/index.js')).alertsSchema(z, duration),
);

export const ALERT_OPTIONS = {
  alerts: ALERTS,
  alertmanager: setting(repeated('--alertmanager <url>', 'send WARNING and above to this Alertmanager', httpUrl)),
  webhook: setting(repeated('--webhook <url>', 'send WARNING and above to this Standard Webhooks endpoint', httpUrl)),
  webhookSecret: secret('webhookSecret', 'the whsec_ secret that signs webhooks; else one is made in the data folder'),
  webhookSecretFile: setting(
    option('--webhook-secret-file <file>', 'a file that holds the secret that signs webhooks', text),
  ),
  slack: setting(repeated('--slack <url>', 'send WARNING and above to this Slack incoming webhook', httpUrl)),
} as const;
