// This door stays cheap: `twin --help` goes through it, and loads neither the logger nor the metrics.
import type { Ingesting } from './ingesting.js';
import type { Serving } from './settings.js';

export { useFrugalHeaps } from './heap.js';
export type { Listening, RecordSource, Serving } from './settings.js';

export async function serve(serving: Serving): Promise<void> {
  return (await import('./server.js')).serve(serving);
}

export async function ingest(ingesting: Ingesting): Promise<void> {
  return (await import('./ingesting.js')).ingest(ingesting);
}
