export * from './budgets.js';
export * from './eviction-api.js';
export * from './kubelet.js';
export * from './succession.js';
