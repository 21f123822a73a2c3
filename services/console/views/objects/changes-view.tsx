import type { VNode } from 'preact';
import { go } from '../../place.js';
import { useSession } from '../../timeline/session.js';
import { Filter } from '../../ui/controls.js';
import { Card, Page } from '../../ui/parts.js';
import { RecentChanges } from './change-list.js';

export function ChangesView(): VNode {
  const { place, head, steppedKinds } = useSession();
  const { kind, namespace, name } = place;
  const tools = (
    <>
      <select aria-label="Kind" value={kind ?? ''} onChange={(event): void => go({ kind: event.currentTarget.value })}>
        <option value="">Every kind but usage</option>
        {[...new Set([...head.coverage.kinds, kind ?? 'Pod'])].sort().map((each) => (
          <option key={each}>{each}</option>
        ))}
      </select>
      <Filter name="namespace" label="Namespace" />
      <Filter name="name" label="Exact name" />
    </>
  );
  return (
    <Page title="Changes" lead="The log up to this moment, newest first. Open a line for its diff." tools={tools}>
      <Card>
        <RecentChanges filter={{ kinds: kind ? [kind] : steppedKinds, namespace, name }} />
      </Card>
    </Page>
  );
}
