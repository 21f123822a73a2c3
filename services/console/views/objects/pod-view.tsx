import type { VNode } from 'preact';
import { PodPageDocument, type PodPageQuery } from '../../api/generated/operations.js';
import { useQuery } from '../../api/use-query.js';
import { clockOf, dayOf } from '../../format.js';
import { go } from '../../place.js';
import { useSession } from '../../timeline/session.js';
import { Link, MomentLink, NodeLink, PodLink, RefLink } from '../../ui/links.js';
import { Badge, Card, Health, Page } from '../../ui/parts.js';
import { Empty, Loaded, Note } from '../../ui/states.js';
import { ChangeList, usePageSize } from './change-list.js';
import { DiagnosisCard, useDiagnosis } from './diagnosis-card.js';
import { Facts, labelsOf, resourcesOf } from './facts.js';

type Pod = PodPageQuery['cluster']['pastPods']['items'][number];

/** Its own creation time is in whole seconds and by another clock, so the link leads to its first record. */
function Created({ pod: { createdAt, timeline } }: { pod: Pod }): VNode | null {
  const { record } = useSession();
  if (!createdAt) return null;
  const isOnRecord = Date.parse(createdAt) >= record.fromMs;
  return <MomentLink time={createdAt} sequence={isOnRecord ? timeline.items[0]?.sequence : undefined} />;
}

function PodFacts({ pod }: { pod: Pod }): VNode {
  return (
    <Facts
      facts={{
        Health: pod.deletedAt ? <Badge tone="muted">Deleted</Badge> : <Health health={pod.health} />,
        [pod.deletedAt ? 'Last status' : 'kubectl says']: pod.status,
        Node: pod.nodeName && <NodeLink name={pod.nodeName} />,
        Workload: pod.workload && <RefLink to={pod.workload} withKind />,
        Created: pod.createdAt && <Created pod={pod} />,
        Deleted: pod.deletedAt && <MomentLink time={pod.deletedAt} />,
        Replaces: pod.replaces && <PodLink pod={pod.replaces} />,
        'Replaced by': pod.replacedBy && <PodLink pod={pod.replacedBy} />,
        Restarts: String(pod.restarts),
        Requests: resourcesOf(pod.requests),
        Usage: !pod.deletedAt && resourcesOf(pod.usage),
        Class: `${pod.qosClass}, priority ${pod.priority}`,
        Labels: labelsOf(pod.labels),
      }}
    />
  );
}

/** A StatefulSet's pods bear one name in turn. */
function BearerPicker({ bearers, uid }: { bearers: PodPageQuery['cluster']['bearers']; uid?: string }): VNode | null {
  const { items, totalCount } = bearers;
  if (totalCount < 2) return null;
  return (
    <select
      aria-label="Pods of this name"
      value={uid}
      onChange={(event): void => go({ uid: event.currentTarget.value })}
    >
      {items.map((each, index) => (
        <option key={each.uid} value={each.uid}>
          #{totalCount - index} of {totalCount}
          {each.createdAt && `, created ${dayOf(each.createdAt)} ${clockOf(each.createdAt)}`}
        </option>
      ))}
    </select>
  );
}

export function PodView(): VNode {
  const { place, atMoment } = useSession();
  const [namespace = '', name = ''] = place.pod?.split('/') ?? [];
  const [first, more] = usePageSize();
  const variables = { ...atMoment.variables, namespace, name, uid: place.uid, first };
  const query = useQuery(PodPageDocument, variables, atMoment.refresh);
  const { bearers, pastPods } = query.data?.cluster ?? {};
  const pod = pastPods?.items[0];
  // A diagnosis goes by name, and so is about the latest to bear it.
  const isLatest = pod !== undefined && pod.uid === bearers?.items[0]?.uid;
  const diagnosis = useDiagnosis(isLatest ? { kind: 'Pod', namespace, name } : undefined);

  const body = (): VNode => {
    if (!pod) return <Empty icon="clock" title="No such pod up to this moment" />;
    const { items, totalCount } = pod.timeline;
    return (
      <>
        {isLatest ? (
          <DiagnosisCard query={diagnosis} />
        ) : (
          <Note>
            A later pod has taken this name. See the diagnosis of{' '}
            <Link to={{ at: pod.deletedAt ?? undefined }}>this one at its end</Link>, or of{' '}
            <Link to={{ uid: undefined }}>the latest</Link>.
          </Note>
        )}
        <div class="split">
          <Card title="At this moment">
            <PodFacts pod={pod} />
          </Card>
          <Card title="History" tools={<small>Open a line for its diff.</small>}>
            <ChangeList changes={items} />
            {more(totalCount > items.length, 'Later changes are under Changes, by this name.')}
          </Card>
        </div>
      </>
    );
  };
  return (
    <Page
      title={name}
      lead={`Pod in ${namespace}`}
      tools={bearers && <BearerPicker bearers={bearers} uid={pod?.uid} />}
    >
      <Loaded query={query}>{body}</Loaded>
    </Page>
  );
}
