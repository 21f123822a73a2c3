export { type Agreement, type Disagreement, schedulerAgreement } from './agreement.js';
export { type Exposure, type Recovery, resilience } from './exposure.js';
export { ignoredPlugins } from './ignored-plugins.js';
