export * from './outage.js';
export * from './pod-group.js';
export * from './spread.js';
