import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import { request } from '../api/client.js';
import { type At, WorkloadsDocument, type WorkloadsQuery } from '../api/generated/operations.js';
import { useLoad, useThrottled } from '../api/use-query.js';
import { groupBy } from '../format.js';
import { atOf, go, groupKeyOf } from '../place.js';
import { useSession } from '../timeline/session.js';

type Workload = WorkloadsQuery['cluster']['workloads']['items'][number];

/** Beyond this, search finds a workload sooner than a list does. */
const MOST_LISTED = 3000;
const REPLAY_PAUSE_MS = 10_000;

async function workloadsAt(variables: { cluster: string; at?: At }, signal: AbortSignal): Promise<Workload[]> {
  let found: Workload[] = [];
  for (let after: string | null = null; found.length < MOST_LISTED; ) {
    const { cluster }: WorkloadsQuery = await request(WorkloadsDocument, { ...variables, after }, signal);
    found = found.concat(cluster.workloads.items);
    if (!cluster.workloads.pageInfo.hasNextPage) break;
    after = cluster.workloads.pageInfo.endCursor;
  }
  return found;
}

/** Lists the workloads at the moment. */
export function GroupPicker({ none }: { none: string }): VNode {
  const { place, head } = useSession();
  const cluster = head.name;
  const at = atOf(useThrottled(place.at, REPLAY_PAUSE_MS));
  const { data } = useLoad(JSON.stringify([cluster, at]), (signal) => workloadsAt({ cluster, at }, signal));
  return useMemo(() => {
    const workloads = data ?? [];
    const isListed = workloads.some((each) => [each.namespace, groupKeyOf(each)].includes(place.workload ?? ''));
    return (
      <select
        aria-label="Workload"
        value={place.workload ?? ''}
        onChange={(event): void => go({ workload: event.currentTarget.value })}
      >
        <option value="">{none}</option>
        {place.workload && !isListed && <option value={place.workload}>{place.workload}</option>}
        {[...groupBy(workloads, ({ namespace }) => namespace)].map(([namespace, members]) => (
          <optgroup key={namespace} label={namespace}>
            <option value={namespace}>All of {namespace}</option>
            {members.map((each) => (
              <option key={groupKeyOf(each)} value={groupKeyOf(each)}>
                {each.name} ({each.kind.toLowerCase()})
              </option>
            ))}
          </optgroup>
        ))}
      </select>
    );
  }, [data, place.workload, none]);
}
