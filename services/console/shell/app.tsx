import type { ComponentChildren, VNode } from 'preact';
import { useEffect } from 'preact/hooks';
import { access, hasCode, requestSparing, submitToken } from '../api/client.js';
import { ClustersDocument } from '../api/generated/operations.js';
import { useLoad } from '../api/use-query.js';
import { currentPlace, type Place, slide } from '../place.js';
import { useStore } from '../store.js';
import { useHead } from '../timeline/head.js';
import { Command } from '../ui/controls.js';
import { Empty, Loaded } from '../ui/states.js';
import { Brand, type ClusterNames, ClusterPicker, SignOut } from './header.js';
import { Workspace } from './workspace.js';

const RETRY_EMPTY_MS = 3000;

function Lobby({ children }: { children: ComponentChildren }): VNode {
  return (
    <main class="lobby">
      <Brand />
      {children}
      <SignOut />
    </main>
  );
}

function TokenPrompt({ wasRefused }: { wasRefused: boolean }): VNode {
  return (
    <form
      class="card token"
      onSubmit={(event): void => {
        event.preventDefault();
        submitToken(String(new FormData(event.currentTarget).get('token')).trim());
      }}
    >
      <h1>This twin needs a token</h1>
      <p>
        Enter the server’s <code>TWIN_TOKEN</code>, or the token that you were given. It is kept until you sign out or
        close this tab.
      </p>
      <label>
        Token
        <input
          name="token"
          type="password"
          required
          pattern="[ -~]+"
          autocomplete="current-password"
          ref={(input): void => input?.focus()}
        />
      </label>
      {wasRefused && (
        <p class="note tone-critical" role="alert">
          The twin refused that token.
        </p>
      )}
      <button type="submit" class="button primary">
        Open the console
      </button>
    </form>
  );
}

function ClusterConsole({ name, names, place }: { name: string; names: ClusterNames; place: Place }): VNode {
  const head = useHead(name, !place.at);
  const lostContact = head.error?.message ?? (head.isLate ? 'The twin does not answer.' : undefined);
  // What was shown must not outlast the right to see it.
  if (head.data && !hasCode(head.error, 'FORBIDDEN'))
    return <Workspace place={place} newest={head.data} names={names} lostContact={lostContact} />;
  return (
    <Lobby>
      <Loaded query={head}>{(): null => null}</Loaded>
      {head.error && <ClusterPicker names={names} chosen={name} />}
    </Lobby>
  );
}

function Clusters(): VNode {
  const place = useStore(currentPlace);
  const clusters = useLoad('clusters', (signal) => requestSparing(ClustersDocument, {}, signal));
  const { data, failing = [] } = clusters.data ?? {};
  const names = {
    answering: data?.clusters.map(({ name }) => name) ?? [],
    failing,
    rights: data?.viewer.clusters ?? [],
  };
  const [first] = [...names.answering, ...failing];
  useEffect(() => {
    if (first && !place.cluster) slide({ cluster: first });
    const timer = clusters.data && !first ? setTimeout(clusters.retry, RETRY_EMPTY_MS) : undefined;
    return (): void => clearTimeout(timer);
  }, [clusters.data, place.cluster]);

  const name = place.cluster ?? first;
  if (first && name) return <ClusterConsole key={name} name={name} names={names} place={place} />;
  return (
    <Lobby>
      <Loaded query={clusters}>
        {(): VNode => (
          <Empty icon="clock" title="Nothing is recorded yet">
            This page opens as soon as a cluster’s first changes arrive. To look around meanwhile, run
            <Command text="twin demo" />
          </Empty>
        )}
      </Loaded>
    </Lobby>
  );
}

export function App(): VNode {
  const state = useStore(access);
  if (state === 'open') return <Clusters />;
  return (
    <Lobby>
      <TokenPrompt wasRefused={state === 'refused'} />
    </Lobby>
  );
}
