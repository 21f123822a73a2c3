import type { DispatchOptions, HttpOptions, SimulationSettings } from '../api/index.js';
import type { WriterThreadSettings } from './writer-handle.js';

/** Where a process listens, and who may ask it. */
export type Listening = Omit<HttpOptions, 'onFault'>;

export interface Serving {
  readonly logLevel: string;
  readonly listening: Listening;
  readonly queries: Pick<DispatchOptions, 'mostThreads' | 'deadlineMs' | 'mostSubscriptions'>;
  readonly simulation: SimulationSettings;
  readonly writing: Omit<WriterThreadSettings, 'logLevel' | 'consoleUrl'>;
  /** The address under which people reach the console, where that is not the one listened on. */
  readonly externalUrl?: string;
  readonly askedToStop: Promise<unknown>;
  onServing(url: string): Promise<void>;
}
