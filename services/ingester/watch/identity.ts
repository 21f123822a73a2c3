import { type Fields, fieldsOf, InputError, qualifiedName, type Ref } from '../../kube/index.js';
import { LANDMARKS } from '../record/landmarks.js';
import type { Address, CallOptions } from './client/api-client.js';
import { hasStatus } from './client/api-error.js';
import type { Context } from './context.js';

export class WrongClusterError extends InputError {
  override readonly name: string = 'WrongClusterError';

  constructor(server: string, landmark: Ref, recordedUid: string, foundUid: string) {
    super(
      `${server} is not the cluster that was recorded under this name: its ${landmark.kind} ${qualifiedName(landmark)} ` +
        `has the uid ${foundUid}, not ${recordedUid}. Choose another --context, or record this cluster apart, ` +
        'with another --cluster name or --data folder.',
    );
  }
}

export async function assertSameCluster(context: Context, options: CallOptions): Promise<void> {
  for (const landmark of LANDMARKS) {
    const recordedUid = context.recorder.end.known(landmark)?.uid;
    const foundUid = recordedUid && (await uidOf(context, landmark, options));
    if (!recordedUid || !foundUid) continue;
    if (foundUid === recordedUid) return;
    throw new WrongClusterError(context.client.server, landmark, recordedUid, String(foundUid));
  }
}

/** By a list, which needs no permission beyond those for watching. */
async function uidOf({ client }: Context, { kind, namespace, name }: Ref, options: CallOptions): Promise<unknown> {
  const address: Address = { kind, namespace };
  const query = { fieldSelector: `metadata.name=${name}` };
  const items = await client.list(address, { ...options, query }).catch((error: unknown): Fields[] => {
    if (hasStatus(error, 403, 404)) return [];
    throw error;
  });
  return items.map(({ metadata }) => fieldsOf(metadata)).find((metadata) => metadata.name === name)?.uid;
}
