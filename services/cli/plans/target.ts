import { existsSync } from 'node:fs';
import { type Identity, PersistentClient, readCluster, requireSameCluster } from '../../executor/index.js';
import { findClusters, NO_CREDENTIALS } from '../../ingester/index.js';
import { fieldsOf, InputError, type MemoryState, messageOf, textOf } from '../../kube/index.js';
import type { Invocation } from '../command.js';
import { UsageError } from '../exit.js';
import { RecordedIdentityDocument, type RecordedIdentityQuery } from '../generated/operations.js';
import { option, toggle } from '../option.js';
import { warn } from '../output.js';
import { text } from '../parsers.js';
import { READING_OPTIONS, withTwin } from '../reading.js';
import { DATA, KUBECONFIG } from '../settings/core.js';
import { SIMULATION_OPTIONS } from '../settings/simulation.js';

/** What every command that can write to a cluster takes. */
export const TARGET_OPTIONS = {
  apply: toggle('--apply', 'change the cluster, with your own credentials; without it nothing is written'),
  kubeconfig: KUBECONFIG,
  context: option('--context <name>', 'the kubeconfig context, in place of the current one', text),
  ...READING_OPTIONS,
  ...SIMULATION_OPTIONS,
} as const;

export interface TargetInvocation {
  readonly options: Invocation<typeof TARGET_OPTIONS>['options'];
  readonly flags: readonly { readonly name: string }[];
}

/** A real cluster, as it was a moment ago. */
export interface Target {
  readonly client: PersistentClient;
  readonly name: string;
  readonly state: MemoryState;
  /** From the twin's log, where there is a twin. */
  readonly ignoredPlugins: readonly string[];
}

/** Whether a twin is named or lies in the default folder. A kubeconfig on the command line outranks that folder. */
export function hasTwin({ options, flags }: TargetInvocation): boolean {
  const isGiven = (...names: string[]): boolean => flags.some(({ name }) => names.includes(name));
  if (isGiven('data', 'cluster', 'at') || options.server || options.data !== DATA.defaultText) return true;
  return !isGiven('kubeconfig', 'context') && existsSync(options.data);
}

function identityOf({ cluster: { name, system, nodes } }: RecordedIdentityQuery): Identity {
  const uidOf = (manifest: unknown): string | undefined => textOf(fieldsOf(fieldsOf(manifest).metadata).uid);
  return {
    name,
    systemNamespaceUid: uidOf(system),
    nodeUids: nodes.items.flatMap(({ manifest }) => uidOf(manifest) ?? []),
  };
}

/** Runs `work` on the kubeconfig's cluster, unless a twin is named and that is not the twin's cluster. */
export async function withTarget(
  invocation: TargetInvocation,
  kinds: readonly string[],
  work: (target: Target) => Promise<void>,
): Promise<void> {
  const { kubeconfig, context, at } = invocation.options;
  if (at) throw new UsageError('--apply acts on the cluster as it is now, so it cannot be given with --at.');
  const recorded = hasTwin(invocation)
    ? await withTwin(invocation, (twin) => twin.query(RecordedIdentityDocument))
    : undefined;
  const [access] = await findClusters({ kubeconfig, contexts: context ? [context] : undefined });
  if (!access)
    throw new InputError(`${NO_CREDENTIALS}${recorded ? '' : ' To ask a twin instead, give --data or --server.'}`);
  const client = new PersistentClient(access);
  client.report = warn;
  try {
    const state = await readCluster(client, kinds);
    if (recorded) requireSameCluster(state, client.server, identityOf(recorded));
    await work({ client, state, name: access.name, ignoredPlugins: recorded?.cluster.ignoredSchedulerPlugins ?? [] });
  } catch (error) {
    throw error instanceof InputError || error instanceof UsageError
      ? error
      : new InputError(messageOf(error), { cause: error });
  } finally {
    client.close();
  }
}
