import type { VNode } from 'preact';
import { CascadeDetailDocument, CascadesDocument } from '../../api/generated/operations.js';
import { useQuery } from '../../api/use-query.js';
import { listOf, wordsOf } from '../../format.js';
import { useSession } from '../../timeline/session.js';
import { Link, Time } from '../../ui/links.js';
import { Chosen, Page, revealChosen, useFirst } from '../../ui/parts.js';
import { AllClear, Empty, Loaded } from '../../ui/states.js';
import { CascadeDetail } from './cascade-detail.js';

function ChosenCascade({ id }: { id: string }): VNode {
  const { atMoment, marks } = useSession();
  const query = useQuery(CascadeDetailDocument, { ...atMoment.variables, id }, atMoment.refresh);
  const marked = marks.data?.cluster.evictionCascades.items.find((each) => each.id === id);
  return (
    <Loaded query={query}>
      {({ cluster }): VNode =>
        cluster.evictionCascade ? (
          <CascadeDetail cascade={cluster.evictionCascade} knownUntilMs={Date.parse(cluster.time)} />
        ) : marked ? (
          <Empty icon="clock" title="This cascade has not begun at this moment">
            <Link to={{ at: marked.endedAt ?? undefined }}>Go to its end</Link>
          </Empty>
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
  const { untilMoment, place } = useSession();
  const query = useQuery(CascadesDocument, untilMoment.variables, untilMoment.refresh);
  const cascades = (query.data?.cluster.evictionCascades.items ?? []).toSorted(
    (a, b) => Date.parse(b.startedAt) - Date.parse(a.startedAt),
  );
  const [shown, more] = useFirst(cascades, 30);
  const chosen = place.cascade ?? cascades[0]?.id;
  return (
    <Page title="Cascades" lead="Evictions with one root cause, and where each replacement went.">
      <Loaded query={query}>
        {(): VNode =>
          !chosen ? (
            <AllClear title="No pod was evicted between the start of the timeline and this moment">
              Drains, pressure, preemptions and lost nodes appear here. Rollouts and finished jobs do not.
            </AllClear>
          ) : (
            <div class="split narrow">
              <nav aria-label="Cascades">
                <ul class="list">
                  {shown.map(({ id, cause, nodeNames, startedAt }) => (
                    <li key={id}>
                      <Link to={{ cascade: id, node: undefined }} current={id === chosen} onFollow={revealChosen}>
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
