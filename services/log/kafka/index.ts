export { KafkaUnavailableError } from './client.js';
export * from './follower.js';
export * from './kafka-log.js';
export * from './settings.js';
