export { type AccessOptions, type ClusterAccess, findClusters, NO_CREDENTIALS } from './client/access.js';
export { type Address, ApiClient, type CallOptions, type ClientOptions, pathOf } from './client/api-client.js';
export { ApiError, hasStatus } from './client/api-error.js';
export type { WatchChoices } from './feeds.js';
export { WrongClusterError } from './identity.js';
export { type Watch, type WatchOptions, type WatchStatus, watchCluster } from './watcher.js';
