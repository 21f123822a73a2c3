export { subjectName } from './alert.js';
export { ALERTS_FILE } from './alert-store.js';
export { type AlertedCluster, type Alerter, type AlerterOptions, startAlerter } from './alerter.js';
export { GENERATED_SECRET_FILE, generatedSecretPath, receiverConfigsOf, receiverOf } from './receivers.js';
export { type BacktestNotice, backtest, sendSample } from './rehearsal.js';
export { DEFAULT_ROUTE, type Routed } from './route.js';
export type { Deliveries } from './sender.js';
export { type AlertSettings, type AlertsConfig, alertsSchema } from './settings.js';
