import type { TargetedKeyboardEvent, VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { SearchDocument, type SearchQuery } from '../api/generated/operations.js';
import { useQuery } from '../api/use-query.js';
import { clamp, nameOf } from '../format.js';
import { go, placeOfRef } from '../place.js';
import { useSession } from '../timeline/session.js';
import { Dialog } from '../ui/controls.js';
import { Icon } from '../ui/icon.js';
import { Badge } from '../ui/parts.js';

type Hit = SearchQuery['cluster']['search'][number];

export function SearchDialog({ onClose }: { onClose(): void }): VNode {
  const { variables } = useSession().untilMoment;
  const [text, setText] = useState('');
  const [active, setActive] = useState(0);
  // Enter may come before the answer does.
  const [isEntered, setEntered] = useState(false);
  const query = useQuery(SearchDocument, text ? { ...variables, text } : undefined);
  const hits = query.data?.cluster.search ?? [];

  const open = ({ subject }: Hit): void => {
    go(placeOfRef(subject));
    onClose();
  };
  useEffect(() => {
    if (!isEntered || query.isStale) return;
    setEntered(false);
    if (hits[active]) open(hits[active]);
  }, [isEntered, query.isStale]);
  useEffect(() => {
    document.getElementById(`hit-${active}`)?.scrollIntoView({ block: 'nearest' });
  }, [active]);

  const onKeyDown = (event: TargetedKeyboardEvent<HTMLInputElement>): void => {
    if (event.key === 'Enter') setEntered(true);
    else if (event.key === 'ArrowDown') setActive(clamp(active + 1, 0, Math.max(hits.length - 1, 0)));
    else if (event.key === 'ArrowUp') setActive(Math.max(active - 1, 0));
    else return;
    event.preventDefault();
  };
  const hint = !text
    ? 'Deleted pods and nodes are found too.'
    : query.isStale
      ? 'Searching…'
      : `Nothing is named like “${text}” between the start of the timeline and this moment.`;

  return (
    <Dialog label="Search" onClose={onClose}>
      <div class="search-field">
        <Icon name="search" />
        <input
          type="text"
          role="combobox"
          aria-label="Name"
          aria-expanded={hits.length > 0}
          aria-controls="hits"
          aria-activedescendant={hits.length > 0 ? `hit-${active}` : undefined}
          placeholder="The name of any object"
          spellcheck={false}
          maxLength={300}
          onKeyDown={onKeyDown}
          onInput={(event): void => {
            setText(event.currentTarget.value.trim());
            setActive(0);
          }}
        />
      </div>
      <div class="hits" id="hits" role="listbox" aria-label="Results">
        {hits.map((hit, index) => (
          <button
            type="button"
            role="option"
            id={`hit-${index}`}
            key={index}
            tabIndex={-1}
            aria-selected={index === active}
            onClick={(): void => open(hit)}
          >
            <span class="kind">{hit.subject.kind}</span>
            <span>{nameOf(hit.subject)}</span>
            {hit.deleted && <Badge tone="muted">Deleted</Badge>}
          </button>
        ))}
      </div>
      {(query.error || hits.length === 0) && (
        <p class="hint" role="status">
          {query.error?.message ?? hint}
        </p>
      )}
    </Dialog>
  );
}
