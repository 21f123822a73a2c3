export * from './recorded-history.js';
