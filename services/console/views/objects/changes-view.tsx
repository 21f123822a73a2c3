import type { VNode } from 'preact';
import { type At, type ChangeFilter, EditsDocument } from '../../api/generated/operations.js';
import { useQuery } from '../../api/use-query.js';
import { clockOf, dayOf } from '../../format.js';
import { atOf, go } from '../../place.js';
import { useSession, WITHOUT_USAGE } from '../../timeline/session.js';
import { Choice } from '../../ui/controls.js';
import { MomentField, NamespaceField, TextField } from '../../ui/fields.js';
import { InNamespace } from '../../ui/in-namespace.js';
import { Link } from '../../ui/links.js';
import { Card, Page } from '../../ui/parts.js';
import { Empty, Loaded } from '../../ui/states.js';
import { RecentChanges, usePageSize } from './change-list.js';
import { EditList } from './edit-list.js';

const LEADS = {
  edits: 'What people and pipelines did between two moments, newest first.',
  log: 'Every change between two moments, newest first. Open a line for its diff.',
} as const;

function spelt(time: string | number): string {
  return `${dayOf(time)} ${clockOf(time)}`;
}

function Edits({ filter, since }: { filter: ChangeFilter; since: At }): VNode {
  const { atMoment } = useSession();
  const [first, more] = usePageSize();
  const query = useQuery(EditsDocument, { ...atMoment.variables, since, filter, first }, atMoment.refresh);
  return (
    <Loaded query={query}>
      {({ cluster: { edits } }): VNode =>
        edits.totalCount === 0 ? (
          <Empty icon="changes" title="No such edit between these moments">
            Status, and what controllers do, are under <Link to={{ show: 'log' }}>every change</Link>.
          </Empty>
        ) : (
          <>
            <EditList edits={edits.items} />
            {more(edits.totalCount > edits.items.length, 'Choose an earlier “To” for the rest.')}
          </>
        )
      }
    </Loaded>
  );
}

export function ChangesView(): VNode {
  const { place, head, untilMoment, timeMs } = useSession();
  const { kind, namespace, name } = place;
  const show = place.show === 'log' ? 'log' : 'edits';
  const since = atOf(place.from) ?? untilMoment.variables.since;
  const sinceMs = Date.parse(since.time ?? '');
  const filter = { kinds: kind ? [kind] : undefined, namespace, name };
  const tools = <Choice label="Show" name="show" value={show} options={{ edits: 'Edits', log: 'Every change' }} />;
  return (
    <Page title="Changes" lead={LEADS[show]} tools={tools}>
      <div class="tools options">
        <span class="unbroken">
          From <MomentField name="from" label="From" value={sinceMs ? spelt(sinceMs) : (place.from ?? '')} />
        </span>
        <span class="unbroken">
          to <MomentField name="at" label="To" value={spelt(timeMs)} />
        </span>
        <select
          aria-label="Kind"
          value={kind ?? ''}
          onChange={(event): void => go({ kind: event.currentTarget.value })}
        >
          <option value="">{show === 'log' ? 'Every kind but usage' : 'Every kind'}</option>
          {[...new Set([...head.coverage.kinds, kind ?? 'Pod'])].sort().map((each) => (
            <option key={each}>{each}</option>
          ))}
        </select>
        <NamespaceField />
        <TextField label="Exact name" value={name ?? ''} onEnter={(text): void => go({ name: text })} />
      </div>
      <InNamespace>
        <Card>
          {sinceMs > timeMs ? (
            <Empty icon="clock" tone="warning" title="“From” is later than “To”" />
          ) : show === 'log' ? (
            <RecentChanges filter={kind ? filter : { ...filter, ...WITHOUT_USAGE }} since={since} />
          ) : (
            <Edits filter={filter} since={since} />
          )}
        </Card>
      </InNamespace>
    </Page>
  );
}
