export * from './log.js';
export * from './record.js';
