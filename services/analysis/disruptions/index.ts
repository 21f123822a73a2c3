export * from './marks.js';
export * from './signals.js';
