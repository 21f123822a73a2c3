import type { VNode } from 'preact';
import { hasCode } from '../../api/client.js';
import { DiagnosisDocument, type DiagnosisQuery } from '../../api/generated/operations.js';
import { type Loading, useQuery } from '../../api/use-query.js';
import { countOf, listOf, shortNameOf, wordsOf } from '../../format.js';
import { useSession } from '../../timeline/session.js';
import { Remedy } from '../../ui/commands.js';
import { Link, MomentLink, Time } from '../../ui/links.js';
import { SEVERITY_LOOKS, VERDICT_LOOKS } from '../../ui/looks.js';
import { Badge, EvidenceList, LookBadge, useFirst } from '../../ui/parts.js';
import { Caveats, Empty, Loaded } from '../../ui/states.js';
import { EditItem, EditList } from './edit-list.js';

type Diagnosis = DiagnosisQuery['cluster']['diagnosis'];

function Incidents({ diagnosis: { findings, cascades } }: { diagnosis: Diagnosis }): VNode | null {
  const links = [
    ...cascades.toReversed().map(({ culprit, cascade: { id, cause, nodeNames, startedAt } }) => (
      <Link key={id} to={{ view: 'cascades', cascade: id }}>
        <Badge tone={culprit ? 'critical' : 'accent'}>{culprit ? 'Culprit' : 'Cascade'}</Badge> {wordsOf(cause)} on{' '}
        {listOf(nodeNames)}, <Time time={startedAt} />
      </Link>
    )),
    ...findings.map(({ id, kind, severity, subject, resolvedAt }) => (
      <Link key={id} to={{ view: 'findings', finding: id }}>
        {resolvedAt ? <Badge tone="muted">Resolved</Badge> : <LookBadge look={SEVERITY_LOOKS[severity]} />}{' '}
        {wordsOf(kind)} · {shortNameOf(subject)}
      </Link>
    )),
  ];
  const [shown, more] = useFirst(links, 8);
  if (links.length === 0) return null;
  return (
    <>
      <h3>Findings and cascades</h3>
      <p class="chips">
        {shown}
        {more}
      </p>
    </>
  );
}

function Edits({ diagnosis: { suspects, recentEdits } }: { diagnosis: Diagnosis }): VNode {
  const others = recentEdits.filter(({ sequence }) => !suspects.some(({ edit }) => edit.sequence === sequence));
  return (
    <div class="column">
      {suspects.length > 0 && <h3>{suspects.length === 1 ? 'The suspect edit' : 'Suspect edits, likeliest first'}</h3>}
      <ol class="edits">
        {suspects.map(({ edit, reason }) => (
          <EditItem key={edit.sequence} edit={edit}>
            <p>{reason}</p>
          </EditItem>
        ))}
      </ol>
      {others.length > 0 && (
        <details>
          <summary class="other-edits">
            {countOf(others.length, suspects.length > 0 ? 'other edit' : 'edit')} in the last hour, of it or of what it
            depends on
          </summary>
          <EditList edits={others} />
        </details>
      )}
    </div>
  );
}

function Reasons({ diagnosis }: { diagnosis: Diagnosis }): VNode {
  const { verdict, summary, since, chain, suspects, cascades, remedy, checked, caveats } = diagnosis;
  const links = chain.every((link) => summary.startsWith(link.summary)) ? [] : chain;
  return (
    <>
      <header>
        <h2>Diagnosis</h2>
        <LookBadge look={VERDICT_LOOKS[verdict]} />
        {cascades.some(({ culprit }) => culprit) && <Badge tone="critical">Culprit of a cascade</Badge>}
        {since && (
          <span class="faint">
            since <MomentLink time={since} />
          </span>
        )}
      </header>
      <p class="summary">{summary}</p>
      <div class={suspects.length > 0 ? 'split even' : 'column'}>
        <div class="column">
          {links.length > 0 && <h3>From the symptom to the cause</h3>}
          <EvidenceList evidence={links} />
          {remedy && <h3>What to do</h3>}
          {remedy && <Remedy text={remedy} />}
          <Incidents diagnosis={diagnosis} />
        </div>
        <Edits diagnosis={diagnosis} />
      </div>
      <Caveats caveats={caveats} />
      {verdict === 'HEALTHY' && checked.length > 0 && <small>Checked: {checked.join('; ')}.</small>}
    </>
  );
}

export function useDiagnosis(subject?: { kind: string; namespace?: string; name: string }): Loading<DiagnosisQuery> {
  const { variables, refresh } = useSession().untilMoment;
  return useQuery(DiagnosisDocument, subject && { ...variables, ...subject }, refresh);
}

export function DiagnosisCard({ query }: { query: Loading<DiagnosisQuery> }): VNode {
  const verdict = query.error ? undefined : query.data?.cluster.diagnosis.verdict;
  return (
    <section class={`card diagnosis tone-${verdict ? VERDICT_LOOKS[verdict].tone : 'muted'}`} aria-label="Diagnosis">
      {hasCode(query.error, 'BAD_USER_INPUT') ? (
        <Empty icon="clock" title="Not in the record at this moment">
          {query.error?.message}
        </Empty>
      ) : (
        <Loaded query={query}>{({ cluster }): VNode => <Reasons diagnosis={cluster.diagnosis} />}</Loaded>
      )}
    </section>
  );
}
