import type { ComponentChildren, VNode } from 'preact';
import type { EditFieldsFragment as Edit } from '../../api/generated/operations.js';
import { MomentLink, RefLink } from '../../ui/links.js';
import { useFirst } from '../../ui/parts.js';

const FIELDS_AT_FIRST = 4;

function spelt(value: unknown): string {
  if (value === null) return '(not set)';
  return typeof value === 'string' && value !== '' ? value : JSON.stringify(value);
}

function BeforeAndAfter({ field: { path, from, to, hidden } }: { field: Edit['fields'][number] }): VNode {
  return (
    <pre class="lines">
      <span>{path}</span>
      {hidden ? (
        <span class="faint">Its values are not recorded.</span>
      ) : (
        <>
          <del class="removed">− {spelt(from)}</del>
          <ins class="added">+ {spelt(to)}</ins>
        </>
      )}
    </pre>
  );
}

export function EditItem({ edit, children }: { edit: Edit; children?: ComponentChildren }): VNode {
  const { sequence, time, subject, summary, actor, user, fields } = edit;
  const [shown, more] = useFirst(fields, FIELDS_AT_FIRST);
  return (
    <li class="edit">
      <p class="path">
        <MomentLink time={time} sequence={sequence} />
        <RefLink to={subject} withKind />
        <b>{summary}</b>
        {(user ?? actor) && <span class="faint">by {user && actor ? `${user}, with ${actor}` : (user ?? actor)}</span>}
      </p>
      {children}
      {shown.map((field) => (
        <BeforeAndAfter key={field.path} field={field} />
      ))}
      {more}
    </li>
  );
}

export function EditList({ edits }: { edits: readonly Edit[] }): VNode {
  return (
    <ol class="edits">
      {edits.map((edit) => (
        <EditItem key={edit.sequence} edit={edit} />
      ))}
    </ol>
  );
}
