export * from './assumptions.js';
export * from './consolidation/consolidation.js';
export * from './drain.js';
export * from './guard.js';
export { type Balance, balance, DEFAULT_MAX_LOAD } from './loads.js';
export { TEMPLATE_HASH_LABEL } from './movability.js';
export * from './plan.js';
export * from './rebalance.js';
