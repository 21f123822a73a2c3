import { type Serving, serve } from '../../server/index.js';
import type { Values } from '../option.js';
import { print } from '../output.js';
import type { LISTENING_OPTIONS, QUERY_OPTIONS } from '../settings/serving.js';
import { type SIMULATION_OPTIONS, simulationSettingsOf } from '../settings/simulation.js';
import { untilAskedToStop } from '../signals.js';
import { httpOptionsOf } from './listening.js';

export interface Launch extends Pick<Serving, 'writing' | 'externalUrl' | 'auditToken' | 'kubeAuth' | 'accessLogPath'> {
  readonly options: Values<typeof LISTENING_OPTIONS & typeof QUERY_OPTIONS & typeof SIMULATION_OPTIONS>;
  /** What is being served, for the person who started it. */
  readonly headline: string;
}

/** Runs the server until a signal asks it to stop. */
export function launch({ options, headline, ...serving }: Launch): Promise<void> {
  const { externalUrl } = serving;
  const allowHost = [...options.allowHost, ...(externalUrl ? [new URL(externalUrl).hostname] : [])];
  return serve({
    ...serving,
    logLevel: options.logLevel,
    listening: httpOptionsOf({ ...options, allowHost }),
    queries: {
      mostThreads: options.queryThreads,
      deadlineMs: options.queryTimeout,
      mostSubscriptions: options.maxSubscriptions,
    },
    simulation: simulationSettingsOf(options),
    askedToStop: untilAskedToStop(),
    onServing: (url) => print(`${headline}\n  Console  ${url}/\n  GraphQL  ${url}/graphql`),
  });
}
