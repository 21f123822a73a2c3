import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { NodeChoicesQuery } from '../../api/generated/operations.js';
import { byZone } from '../../format.js';
import { go } from '../../place.js';
import { type Affixes, affixesOf, Clipped } from '../../ui/clipped.js';
import { Link } from '../../ui/links.js';
import { Card, useFirst } from '../../ui/parts.js';

export type PickedNode = NodeChoicesQuery['cluster']['map']['nodes'][number];

const FILTER_ABOVE = 12;

interface ZoneProps {
  readonly zone: string;
  readonly names: readonly string[];
  readonly picked: readonly string[];
  readonly affixes?: Affixes;
}

function Zone({ zone, names, picked, affixes }: ZoneProps): VNode {
  const [shown, more] = useFirst(names, 20);
  const set = (changed: readonly string[], isPicked: boolean): void => {
    const others = picked.filter((name) => !changed.includes(name));
    go({ nodes: (isPicked ? [...others, ...changed] : others).join(',') });
  };
  const count = names.filter((name) => picked.includes(name)).length;
  return (
    <fieldset>
      <legend>
        <label>
          <input
            type="checkbox"
            checked={count === names.length}
            indeterminate={count > 0 && count < names.length}
            onChange={(event): void => set(names, event.currentTarget.checked)}
          />
          {zone}
        </label>
      </legend>
      {shown.map((name) => (
        <label key={name} title={name}>
          <input
            type="checkbox"
            checked={picked.includes(name)}
            onChange={(event): void => set([name], event.currentTarget.checked)}
          />
          <Clipped name={name} affixes={affixes} />
        </label>
      ))}
      {more}
    </fieldset>
  );
}

export function NodePicker({ nodes, picked }: { nodes: readonly PickedNode[]; picked: readonly string[] }): VNode {
  const [text, setText] = useState('');
  const affixes = affixesOf(nodes.map(({ name }) => name));
  const zones = byZone(nodes.filter(({ name }) => name.includes(text)));
  return (
    <Card title="Nodes" tools={picked.length > 0 && <Link to={{ nodes: undefined }}>Clear {picked.length}</Link>}>
      <div class="node-picker">
        {nodes.length > FILTER_ABOVE && (
          <input
            type="search"
            aria-label="Filter the nodes"
            placeholder="Filter"
            onInput={(event): void => setText(event.currentTarget.value.trim())}
          />
        )}
        {zones.map(([zone, members]) => (
          <Zone key={zone} zone={zone} names={members.map(({ name }) => name)} picked={picked} affixes={affixes} />
        ))}
      </div>
    </Card>
  );
}
