export * from './cascades/index.js';
export * from './disruptions/index.js';
export * from './findings/index.js';
export * from './health/index.js';
export * from './postmortem/index.js';
export * from './resilience/index.js';
export * from './rules/index.js';
export * from './spread/index.js';
