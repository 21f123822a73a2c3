import type { VNode } from 'preact';
import { useEffect, useErrorBoundary, useState } from 'preact/hooks';
import { Unavailable } from '../api/client.js';
import type { HeadQuery } from '../api/generated/operations.js';
import { clockOf, listOf } from '../format.js';
import { type Place, type ViewName, viewOf } from '../place.js';
import { usePlayer } from '../timeline/player.js';
import { SessionContext, useSession, useSessionOf } from '../timeline/session.js';
import { Timeline } from '../timeline/timeline.js';
import { Link } from '../ui/links.js';
import { Failure, Note } from '../ui/states.js';
import { CascadesView } from '../views/cascades/cascades-view.js';
import { FindingsView } from '../views/findings/findings-view.js';
import { MapView } from '../views/map/map-view.js';
import { ChangesView } from '../views/objects/changes-view.js';
import { NodeView } from '../views/objects/node-view.js';
import { PodView } from '../views/objects/pod-view.js';
import { PlanView } from '../views/plan/plan-view.js';
import { PostmortemView } from '../views/postmortem-view.js';
import { SpreadView } from '../views/spread/spread-view.js';
import { Header } from './header.js';
import { KeysDialog, useShortcuts } from './keys.js';
import { SearchDialog } from './search.js';

const VIEWS: Readonly<Record<ViewName, () => VNode>> = {
  findings: FindingsView,
  map: MapView,
  cascades: CascadesView,
  spread: SpreadView,
  plan: PlanView,
  changes: ChangesView,
  postmortem: PostmortemView,
  pod: PodView,
  node: NodeView,
};

function GapNote(): VNode | null {
  const { head, timeMs } = useSession();
  const gaps = head.coverage.gaps.filter(
    ({ from, to, minor }) => !minor && Date.parse(from) <= timeMs && (!to || Date.parse(to) > timeMs),
  );
  const gap = gaps.find(({ kinds }) => kinds.includes('Pod')) ?? gaps[0];
  if (!gap) return null;
  const kinds = [...new Set([gap, ...gaps].flatMap((each) => each.kinds))];
  return (
    <Note tone="warning">
      <strong>This moment is in a gap.</strong> The twin saw no change to {listOf(kinds)} after {clockOf(gap.from)} (
      {gap.reason}), so this picture may be out of date.
    </Note>
  );
}

function CurrentView(): VNode {
  const { place, momentError } = useSession();
  const [crash] = useErrorBoundary();
  const View = VIEWS[viewOf(place)];
  if (crash) return <Failure error={crash} />;
  if (!momentError || momentError instanceof Unavailable) return <View />;
  return (
    <Failure error={momentError}>
      <Link to={{ at: undefined, until: undefined }} class="button">
        Go to the latest moment
      </Link>
    </Failure>
  );
}

interface WorkspaceProps {
  readonly place: Place;
  readonly newest: HeadQuery;
  readonly names: readonly string[];
  readonly contactError?: Error;
}

export function Workspace({ place, newest, names, contactError }: WorkspaceProps): VNode {
  const session = useSessionOf(place, newest);
  const { head } = session;
  const player = usePlayer(session);
  const [dialog, setDialog] = useState<'search' | 'keys' | undefined>(undefined);
  const close = (): void => setDialog(undefined);
  const view = viewOf(place);
  useShortcuts(session, player, setDialog);
  useEffect(() => {
    document.title = `${head.name} · ${view} · cluster-twin`;
  }, [head.name, view]);

  return (
    <SessionContext.Provider value={session}>
      <div class="workspace">
        <button type="button" class="button skip" onClick={(): void => document.querySelector('main')?.focus()}>
          Skip to the view
        </button>
        <Header names={names} onOpen={setDialog} />
        <Timeline player={player} />
        <main key={`${view} ${place.pod} ${view === 'node' && place.node}`} tabIndex={-1}>
          {contactError && (
            <Note tone="critical">
              <strong>Out of contact.</strong> {contactError.message} The console keeps trying.
            </Note>
          )}
          <GapNote />
          <CurrentView />
        </main>
      </div>
      {dialog === 'search' && <SearchDialog onClose={close} />}
      {dialog === 'keys' && <KeysDialog onClose={close} />}
    </SessionContext.Provider>
  );
}
