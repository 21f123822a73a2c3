import type { VNode } from 'preact';
import type { DiagnosisLineFragment } from '../../api/generated/operations.js';
import { formatCount, nameOf } from '../../format.js';
import { placeOfRef } from '../../place.js';
import { Clipped } from '../../ui/clipped.js';
import { Link } from '../../ui/links.js';
import { type Tone, VERDICT_LOOKS } from '../../ui/looks.js';
import { LookBadge } from '../../ui/parts.js';

interface DiagnosisListProps {
  readonly title: string;
  readonly diagnoses: readonly DiagnosisLineFragment[];
  readonly totalCount?: number;
  readonly tone?: Tone;
}

export function DiagnosisList({ title, diagnoses, totalCount = 0, tone }: DiagnosisListProps): VNode | null {
  if (diagnoses.length === 0) return null;
  return (
    <section aria-label={title} class={tone && `toned tone-${tone}`}>
      <h2 class="list-title">
        {title}
        {totalCount > diagnoses.length && ` (${diagnoses.length} of ${formatCount(totalCount)})`}
      </h2>
      <ul class="list">
        {diagnoses.map(({ subject, verdict, summary }) => (
          <li key={`${subject.kind} ${nameOf(subject)}`}>
            <Link to={placeOfRef(subject)}>
              <span class="list-head">
                <LookBadge look={VERDICT_LOOKS[verdict]} />
                <b>{subject.kind}</b>
                <Clipped name={nameOf(subject)} />
              </span>
              <span class="list-text">{summary}</span>
            </Link>
          </li>
        ))}
      </ul>
    </section>
  );
}
