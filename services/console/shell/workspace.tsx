import type { VNode } from 'preact';
import { useEffect, useErrorBoundary, useLayoutEffect, useState } from 'preact/hooks';
import { Unavailable } from '../api/client.js';
import type { HeadQuery } from '../api/generated/operations.js';
import { type Place, type ViewName, viewOf } from '../place.js';
import { usePlayer } from '../timeline/player.js';
import { isOutdated, SessionContext, useSession, useSessionOf } from '../timeline/session.js';
import { Timeline } from '../timeline/timeline.js';
import { Link } from '../ui/links.js';
import { Failure } from '../ui/states.js';
import { CascadesView } from '../views/cascades/cascades-view.js';
import { FindingsView } from '../views/findings/findings-view.js';
import { MapView } from '../views/map/map-view.js';
import { ChangesView } from '../views/objects/changes-view.js';
import { NodeView } from '../views/objects/node-view.js';
import { ObjectView } from '../views/objects/object-view.js';
import { PodView } from '../views/objects/pod-view.js';
import { PlanView } from '../views/plan/plan-view.js';
import { PostmortemView } from '../views/postmortem-view.js';
import { SpreadView } from '../views/spread/spread-view.js';
import { type ClusterNames, Header } from './header.js';
import { KeysDialog, useShortcuts } from './keys.js';
import { ContactBanner, SightNotes } from './notices.js';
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
  object: ObjectView,
};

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

/** Changes when the view does, or the object that it is about. */
function pageOf(place: Place): string {
  const view = viewOf(place);
  const { pod, node, kind, namespace, name } = place;
  return [view, pod, view === 'node' && node, view === 'object' && [kind, namespace, name]].join();
}

interface WorkspaceProps {
  readonly place: Place;
  readonly newest: HeadQuery;
  readonly names: ClusterNames;
  readonly lostContact?: string;
}

export function Workspace({ place, newest, names, lostContact }: WorkspaceProps): VNode {
  const session = useSessionOf(place, newest, lostContact);
  const { head } = session;
  const player = usePlayer(session);
  const [dialog, setDialog] = useState<'search' | 'keys' | undefined>(undefined);
  const close = (): void => setDialog(undefined);
  const view = viewOf(place);
  useShortcuts(session, player, setDialog);
  useEffect(() => {
    document.title = `${lostContact ? 'Out of contact · ' : ''}${head.name} · ${view} · cluster-twin`;
  }, [head.name, view, lostContact]);
  const page = pageOf(place);
  // On a small screen the whole document scrolls, and would keep the offset of the page before.
  useLayoutEffect(() => {
    scrollTo(0, 0);
  }, [page]);

  return (
    <SessionContext.Provider value={session}>
      <div class="workspace">
        <button type="button" class="button skip" onClick={(): void => document.querySelector('main')?.focus()}>
          Skip to the view
        </button>
        <ContactBanner />
        <Header names={names} onOpen={setDialog} />
        <Timeline player={player} />
        <main key={page} class={isOutdated(session) ? 'outdated' : undefined} tabIndex={-1}>
          <SightNotes ownNamespaces={names.rights.find(({ name }) => name === head.name)?.namespaces} />
          <CurrentView />
        </main>
      </div>
      {dialog === 'search' && <SearchDialog onClose={close} />}
      {dialog === 'keys' && <KeysDialog onClose={close} />}
    </SessionContext.Provider>
  );
}
