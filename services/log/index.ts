export * from './data-folder.js';
export * from './database.js';
export * from './errors.js';
export * from './kafka/index.js';
export * from './log.js';
export * from './record.js';
export * from './sqlite-log.js';
export { SqliteLogReader } from './sqlite-reader.js';
export { Summary } from './summary.js';
