export * from './concentrations.js';
export * from './outage.js';
export * from './outages.js';
export * from './pod-group.js';
export { type Spread, spreadOf, spreadOfGroup } from './spread.js';
export * from './spread-history.js';
