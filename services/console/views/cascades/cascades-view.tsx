import type { VNode } from 'preact';
import { CascadeDetailDocument } from '../../api/generated/operations.js';
import { useQuery } from '../../api/use-query.js';
import { listOf, wordsOf } from '../../format.js';
import { useSession } from '../../timeline/session.js';
import { Link, Time } from '../../ui/links.js';
import { Chosen, Page, useFirst } from '../../ui/parts.js';
import { Empty, Loaded } from '../../ui/states.js';
import { CascadeDetail } from './cascade-detail.js';

function ChosenCascade({ id }: { id: string }): VNode {
  const { head } = useSession();
  const query = useQuery(CascadeDetailDocument, { cluster: head.name, id }, head.sequence);
  return (
    <Loaded query={query}>
      {({ cluster }): VNode =>
        cluster.evictionCascade ? (
          <CascadeDetail cascade={cluster.evictionCascade} />
        ) : (
          <Empty icon="search" title="This cascade is not in the record">
            It may be older than the history that is kept.
          </Empty>
        )
      }
    </Loaded>
  );
}

export function CascadesView(): VNode {
  const { marks, place, timeMs } = useSession();
  const cascades = (marks.data?.cluster.evictionCascades.items ?? []).toSorted(
    (a, b) => Date.parse(b.startedAt) - Date.parse(a.startedAt),
  );
  const [shown, more] = useFirst(cascades, 30);
  const chosen =
    place.cascade ?? (cascades.find(({ startedAt }) => Date.parse(startedAt) <= timeMs) ?? cascades.at(-1))?.id;
  return (
    <Page title="Cascades" lead="Evictions with one root cause, and where each replacement went.">
      <Loaded query={marks}>
        {(): VNode =>
          !chosen ? (
            <div class="card">
              <Empty icon="check" tone="good" title="No pod was evicted in this stretch">
                Drains, pressure, preemptions and lost nodes appear here. Rollouts and finished jobs do not.
              </Empty>
            </div>
          ) : (
            <div class="split narrow">
              <nav aria-label="Cascades">
                <ul class="list">
                  {shown.map(({ id, cause, nodeNames, startedAt, endedAt }) => (
                    <li key={id} class={Date.parse(startedAt) > timeMs ? 'later' : undefined}>
                      <Link to={{ cascade: id, node: undefined, at: endedAt ?? undefined }} current={id === chosen}>
                        <span class="list-head">
                          <b>{wordsOf(cause)}</b>
                          <small>
                            <Time time={startedAt} />
                          </small>
                        </span>
                        <span class="list-text">{listOf(nodeNames)}</span>
                      </Link>
                    </li>
                  ))}
                </ul>
                {more}
              </nav>
              <Chosen place={{ cascade: chosen }}>
                <ChosenCascade key={chosen} id={chosen} />
              </Chosen>
            </div>
          )
        }
      </Loaded>
    </Page>
  );
}
