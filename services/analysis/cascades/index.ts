export * from './eviction-cascade.js';
