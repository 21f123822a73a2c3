import type { ComponentChildren, VNode } from 'preact';
import { hasCode } from '../api/client.js';
import type { Loading } from '../api/use-query.js';
import { isInFullSight, useSession } from '../timeline/session.js';
import { Icon, type IconName } from './icon.js';
import type { Tone } from './looks.js';

interface EmptyProps {
  readonly icon: IconName;
  readonly title: string;
  readonly tone?: Tone;
  readonly children?: ComponentChildren;
}

export function Empty({ icon, title, tone = 'muted', children }: EmptyProps): VNode {
  return (
    <div class={`empty tone-${tone}`}>
      <Icon name={icon} />
      <h3>{title}</h3>
      {children && <p>{children}</p>}
    </div>
  );
}

/** Green only where the twin could have seen otherwise. The notes above the view say why it could not. */
export function AllClear({ title, children }: Pick<EmptyProps, 'title' | 'children'>): VNode {
  const session = useSession();
  return (
    <div class="card">
      {isInFullSight(session) ? (
        <Empty icon="check" tone="good" title={title}>
          {children}
        </Empty>
      ) : (
        <Empty icon="search" title={title}>
          {session.sight && 'This is no all-clear: the twin could not see everything.'}
        </Empty>
      )}
    </div>
  );
}

export function Failure({ error, children }: { error: Error; children?: ComponentChildren }): VNode {
  if (hasCode(error, 'FORBIDDEN'))
    return (
      <Empty icon="lock" title="Not yours to see">
        {error.message}
      </Empty>
    );
  return (
    <div class="empty tone-critical" role="alert">
      <Icon name="findings" />
      <h3>No answer</h3>
      <p>{error.message}</p>
      {children}
    </div>
  );
}

/** Shows an answer, or why there is none. An answer to an earlier question fades if the next is slow to come. */
export function Loaded<Data>({
  query,
  children,
}: {
  query: Loading<Data>;
  children: (data: Data) => ComponentChildren;
}): VNode {
  if (query.error)
    return (
      <Failure error={query.error}>
        <button type="button" class="button" onClick={query.retry}>
          Try again
        </button>
      </Failure>
    );
  if (query.data === undefined)
    return (
      <div class="skeleton" role="status" aria-busy="true" aria-label="Loading">
        <i />
        <i />
        <i />
      </div>
    );
  return (
    <div class={query.isLate ? 'loaded late' : 'loaded'} aria-busy={query.isStale || query.isLate}>
      {children(query.data)}
    </div>
  );
}

export function Note({ tone = 'muted', children }: { tone?: Tone; children: ComponentChildren }): VNode {
  return (
    <p class={`note tone-${tone}`} role="note">
      {children}
    </p>
  );
}

export function Caveats({ caveats }: { caveats: readonly string[] }): VNode | null {
  if (caveats.length === 0) return null;
  return (
    <aside class="note tone-muted caveats">
      <strong>What this cannot tell</strong>
      <ul>
        {caveats.map((caveat) => (
          <li key={caveat}>{caveat}</li>
        ))}
      </ul>
    </aside>
  );
}
