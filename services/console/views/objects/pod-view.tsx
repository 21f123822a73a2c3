import type { VNode } from 'preact';
import { PodPageDocument, type PodPageQuery, PodTimelineDocument } from '../../api/generated/operations.js';
import { useQuery } from '../../api/use-query.js';
import { useSession } from '../../timeline/session.js';
import { Link, MomentLink, NodeLink, PodLink, RefLink } from '../../ui/links.js';
import { Badge, Card, EvidenceList, Health, Page } from '../../ui/parts.js';
import { Empty, Loaded } from '../../ui/states.js';
import { ChangeList, usePageSize } from './change-list.js';
import { Facts, labelsOf, resourcesOf } from './facts.js';

type Pod = PodPageQuery['cluster']['pastPods']['items'][number];

function PodFacts({ pod }: { pod: Pod }): VNode {
  return (
    <>
      <Facts
        facts={{
          Health: pod.deletedAt ? <Badge tone="muted">Deleted</Badge> : <Health health={pod.health} />,
          [pod.deletedAt ? 'Last status' : 'kubectl says']: pod.status,
          Node: pod.nodeName && <NodeLink name={pod.nodeName} />,
          Workload: pod.workload && <RefLink to={pod.workload} withKind />,
          Created: pod.createdAt && <MomentLink time={pod.createdAt} />,
          Deleted: pod.deletedAt && <MomentLink time={pod.deletedAt} />,
          Replaces: pod.replaces && <PodLink pod={pod.replaces} />,
          'Replaced by': pod.replacedBy && <PodLink pod={pod.replacedBy} />,
          Restarts: String(pod.restarts),
          Requests: resourcesOf(pod.requests),
          Usage: resourcesOf(pod.usage),
          Class: `${pod.qosClass}, priority ${pod.priority}`,
          Labels: labelsOf(pod.labels),
        }}
      />
      {!pod.deletedAt && pod.evidence.length > 0 && (
        <>
          <h3>Why it is not serving</h3>
          <EvidenceList evidence={pod.evidence} />
        </>
      )}
    </>
  );
}

export function PodView(): VNode {
  const { place, atMoment, head } = useSession();
  const [namespace = '', name = ''] = place.pod?.split('/') ?? [];
  const [first, more] = usePageSize();
  const now = useQuery(PodPageDocument, { ...atMoment.variables, namespace, name }, atMoment.refresh);
  const ever = useQuery(PodTimelineDocument, { cluster: head.name, namespace, name, first }, head.sequence);

  // A StatefulSet's pods bear one name in turn.
  const bearers = ever.data?.cluster.pastPods.items ?? [];
  const known = now.data?.cluster.pastPods.items ?? [];
  const uid = place.uid ?? (known.at(-1) ?? bearers[0])?.uid;
  const pod = known.find((each) => each.uid === uid);
  const timeline = bearers.find((each) => each.uid === uid)?.timeline;
  const born = timeline?.items[0];
  const generations = bearers.length > 1 && (
    <nav class="choice" aria-label="Pods of this name">
      {bearers.map((each, index) => (
        <Link key={each.uid} to={{ uid: each.uid }} current={each.uid === uid} title={each.uid}>
          #{index + 1}
        </Link>
      ))}
    </nav>
  );

  return (
    <Page title={name} lead={`Pod in ${namespace}`} tools={generations}>
      <div class="split">
        <Card title="At this moment">
          <Loaded query={now}>
            {(): VNode =>
              pod ? (
                <PodFacts pod={pod} />
              ) : (
                <Empty icon="clock" title={born ? 'It does not exist yet' : 'No such pod in the record'}>
                  {born && (
                    <>
                      It appears at <MomentLink time={born.time} sequence={born.sequence} />.
                    </>
                  )}
                </Empty>
              )
            }
          </Loaded>
        </Card>
        <Card title="History" tools={<small>Open a line for its diff.</small>}>
          <Loaded query={ever}>
            {(): VNode => (
              <>
                <ChangeList changes={timeline?.items ?? []} />
                {more(
                  timeline !== undefined && timeline.totalCount > timeline.items.length,
                  'Later changes are under Changes, by this name.',
                )}
              </>
            )}
          </Loaded>
        </Card>
      </div>
    </Page>
  );
}
