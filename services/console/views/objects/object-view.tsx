import type { VNode } from 'preact';
import { DiagnosesDocument } from '../../api/generated/operations.js';
import { useQuery } from '../../api/use-query.js';
import { groupKeyOf, kindOfRef } from '../../place.js';
import { useSession } from '../../timeline/session.js';
import { Link, RefLink } from '../../ui/links.js';
import { Card, Page } from '../../ui/parts.js';
import { Loaded } from '../../ui/states.js';
import { RecentChanges } from './change-list.js';
import { DiagnosisCard, useDiagnosis } from './diagnosis-card.js';
import { DiagnosisList } from './diagnosis-list.js';
import { PodTable } from './pod-table.js';

function Contents({ namespace }: { namespace: string }): VNode {
  const { atMoment } = useSession();
  const query = useQuery(DiagnosesDocument, { ...atMoment.variables, namespace }, atMoment.refresh);
  return (
    <Loaded query={query}>
      {({ cluster: { diagnoses } }): VNode => (
        <DiagnosisList title="In this namespace" diagnoses={diagnoses.items} totalCount={diagnoses.totalCount} />
      )}
    </Loaded>
  );
}

/** The page of any object but a pod or a node. */
export function ObjectView(): VNode {
  const { place, head } = useSession();
  const { kind: spelling = '', namespace, name = '' } = place;
  const query = useDiagnosis({ kind: spelling, namespace, name });
  const { subject, workload } = (!query.error && query.data?.cluster.diagnosis) || {};
  const kind = subject && kindOfRef(subject);
  const group = workload ? groupKeyOf(workload) : kind === 'Namespace' && name;
  const tools = group && (
    <>
      <Link to={{ view: 'map', workload: group }} class="button">
        See it on the map
      </Link>
      <Link to={{ view: 'spread', workload: group }} class="button">
        Spread over time
      </Link>
    </>
  );
  const lead = (
    <>
      {kind ?? spelling}
      {namespace && (
        <>
          {' '}
          in <RefLink to={{ kind: 'Namespace', namespace: null, name: namespace }} />
        </>
      )}
    </>
  );
  return (
    <Page title={name} lead={lead} tools={tools}>
      <DiagnosisCard query={query} />
      {kind === 'Namespace' && <Contents namespace={name} />}
      {workload && <PodTable pods={workload.pods} beside="Node" />}
      {kind && head.coverage.kinds.includes(kind) && (
        <Card title="History" tools={<small>Open a line for its diff.</small>}>
          <RecentChanges filter={{ kinds: [kind], namespace, name }} />
        </Card>
      )}
    </Page>
  );
}
