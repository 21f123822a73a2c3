import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import { ClusterMapDocument, type ClusterMapQuery } from '../../api/generated/operations.js';
import { useQuery } from '../../api/use-query.js';
import { byZone, countOf, formatCount } from '../../format.js';
import { groupOf, placeOfGroup } from '../../place.js';
import { SessionContext, useSession } from '../../timeline/session.js';
import { BasisChoice, basisOf } from '../../ui/choices.js';
import { affixesOf } from '../../ui/clipped.js';
import { GroupPicker } from '../../ui/group-picker.js';
import { Link } from '../../ui/links.js';
import { totalOf, unfinishedOf } from '../../ui/looks.js';
import { Health, Page, useFirst } from '../../ui/parts.js';
import { Empty, Loaded, Note } from '../../ui/states.js';
import { type Drawing, isIn, type MapNode, NodeCard, Pods, rowsOf } from './node-card.js';

type ClusterMap = ClusterMapQuery['cluster']['map'];

const MOST_NAMED_PODS = 150;
const MOST_DRAWN_NODES = 500;
const NODES_OF_A_SUMMARY = 24;

function needsALook({ ready, silent, schedulable, pressures, pods }: MapNode): number {
  const troubles = [
    pods.chosen > 0,
    !ready || silent,
    pressures.length > 0,
    unfinishedOf(pods.health) > totalOf(pods.health, 'SERVING'),
    !schedulable,
  ];
  return troubles.reduce((weight, holds) => weight * 2 + Number(holds), 0);
}

function Zone({
  name,
  nodes,
  isSummary,
  ...drawing
}: Drawing & { name: string; nodes: MapNode[]; isSummary: boolean }): VNode {
  const ordered = isSummary ? nodes.toSorted((a, b) => needsALook(b) - needsALook(a)) : nodes;
  const [shown, more] = useFirst(ordered, NODES_OF_A_SUMMARY);
  const down = nodes.filter(({ ready, silent }) => !ready || silent).length;
  const pods = totalOf(nodes.flatMap((node) => node.pods.health));
  return (
    <section class="zone" aria-label={name}>
      <h2>
        {name}
        <small>
          {countOf(nodes.length, 'node')}
          {down > 0 && `, ${down} down`} · {countOf(pods, 'pod')}
        </small>
      </h2>
      <div class="nodes">
        {(isSummary ? shown : nodes).map((node) => (
          <NodeCard key={node.name} node={node} {...drawing} />
        ))}
      </div>
      {isSummary && more}
    </section>
  );
}

function ChosenGroup({ map, group }: { map: ClusterMap; group: string }): VNode {
  const places = [map.unplaced, ...map.nodes.map(({ pods }) => pods)];
  const rows = places.flatMap((pods) => rowsOf(pods)?.filter((row) => isIn(group, row)) ?? []);
  const pods = places.reduce((sum, { chosen }) => sum + chosen, 0);
  const serving = rows.filter(([, , , health]) => health === 'SERVING').length;
  const isCounted = rowsOf(map.unplaced) !== null;
  return (
    <p class={`note chosen-group tone-${isCounted && pods > 0 && serving === 0 ? 'critical' : 'accent'}`} role="status">
      <strong>{group}</strong>
      <span>
        {isCounted && `${serving} serving, of `}
        {countOf(pods, 'pod')} on {countOf(map.nodes.filter((node) => node.pods.chosen > 0).length, 'node')}
        {map.unplaced.chosen > 0 && `; ${map.unplaced.chosen} without a node`}
      </span>
      <Link to={placeOfGroup(group)}>Diagnosis</Link>
      <Link to={{ view: 'spread' }}>Spread over time</Link>
      <Link to={{ workload: undefined }}>Clear</Link>
    </p>
  );
}

function Picture({ map, group }: { map: ClusterMap; group?: string }): VNode {
  if (map.nodes.length === 0 && map.podCount === 0)
    return (
      <Empty icon="map" title="No nodes or pods at this moment">
        Move the timeline forward.
      </Empty>
    );
  const drawing = {
    isNamed: map.podCount <= MOST_NAMED_PODS,
    group,
    affixes: affixesOf(map.nodes.map(({ name }) => name)),
  };
  const isSummary = map.nodes.length > MOST_DRAWN_NODES;
  const unplaced = rowsOf(map.unplaced);
  const zones = byZone(map.nodes);
  return (
    <div class={`map ${drawing.isNamed ? 'named' : 'dense'}`}>
      <p class="legend">
        {map.health.map(({ health, count }) => (
          <Health key={health} health={health} count={count} />
        ))}
        {unplaced && <Health health="GONE" />}
      </p>
      {group && <ChosenGroup map={map} group={group} />}
      {(!unplaced || isSummary) && (
        <Note>
          With {formatCount(map.nodes.length)} nodes and {formatCount(map.podCount)} pods, the map is a summary.
          {!unplaced && ' Pods are counted, not drawn.'}
          {isSummary && ' Each zone starts with the nodes that need a look.'}
        </Note>
      )}
      <div class="zones">
        {zones.map(([name, nodes]) => (
          <Zone key={name} name={name} nodes={nodes} isSummary={isSummary} {...drawing} />
        ))}
      </div>
      {(unplaced ?? map.unplaced.health).length > 0 && (
        <section class="zone unplaced" aria-label="Without a node">
          <h2>Without a node</h2>
          <Pods pods={map.unplaced} {...drawing} />
        </section>
      )}
    </div>
  );
}

export function MapView(): VNode {
  const session = useSession();
  const { atMoment, place } = session;
  const variables = { ...atMoment.variables, basis: basisOf(place), namespace: '', ...groupOf(place) };
  const query = useQuery(ClusterMapDocument, variables, atMoment.refresh);
  const map = query.data?.cluster.map;
  // The picture keeps the session that it was drawn in, or each tick of a replay would redo the link of every node.
  const picture = useMemo(
    () =>
      map && (
        <SessionContext.Provider value={session}>
          <Picture map={map} group={place.workload} />
        </SessionContext.Provider>
      ),
    [map, place.workload],
  );
  const tools = (
    <>
      <GroupPicker none="Highlight a workload" />
      <BasisChoice />
    </>
  );
  return (
    <Page title="Map" lead="Pods by their true health, which may differ from what the API server says." tools={tools}>
      <Loaded query={query}>{(): VNode | undefined => picture}</Loaded>
    </Page>
  );
}
