import type { TargetedSubmitEvent, VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import { parseAllDocuments } from 'yaml';
import { type Fields, InputError, itemsIn, messageOf, preparedForSending } from '../../../kube/index.js';
import { shellWord } from '../../format.js';
import { Store, useStore } from '../../store.js';
import { useSession } from '../../timeline/session.js';
import { NamespaceField } from '../../ui/fields.js';
import { Card } from '../../ui/parts.js';
import { Empty } from '../../ui/states.js';
import { WhatIf } from './what-if.js';

/** It may hold secrets, so it is neither in the address nor stored. It outlasts a visit to another view. */
const pasted: Store<string> = new Store('');

function objectsIn(text: string, namespace: string): Fields[] | Error {
  try {
    const values = parseAllDocuments(text, { version: '1.1' }).map((document) => {
      if (document.errors[0]) throw document.errors[0];
      return document.toJS();
    });
    const objects = itemsIn(values).map((object) => preparedForSending(object, namespace));
    return objects.length > 0 ? objects : new InputError('There is no manifest in this text.');
  } catch (error) {
    return new InputError(messageOf(error));
  }
}

function Outcome({ text }: { text: string }): VNode {
  const { namespace = 'default' } = useSession().place;
  const objects = useMemo(() => objectsIn(text, namespace), [text, namespace]);
  if (objects instanceof Error)
    return (
      <pre class="note tone-critical" role="alert">
        {objects.message}
      </pre>
    );
  return <WhatIf steps={[{ apply: objects }]} flags={`-n ${shellWord(namespace)} -f manifest.yaml`} />;
}

export function ApplyManifest(): VNode {
  const text = useStore(pasted);
  const onSubmit = (event: TargetedSubmitEvent<HTMLFormElement>): void => {
    event.preventDefault();
    pasted.set(String(new FormData(event.currentTarget).get('manifest')));
  };
  return (
    <div class="split">
      <Card title="Manifest" tools={<NamespaceField />}>
        <form class="column" onSubmit={onSubmit}>
          <textarea
            name="manifest"
            aria-label="YAML or JSON"
            rows={18}
            spellcheck={false}
            required
            defaultValue={text}
          />
          <small>
            Objects without a namespace go to the one named above, or to default. Of Secrets, ConfigMaps and custom
            resources, only the names are sent to the twin.
          </small>
          <button type="submit" class="button primary">
            Simulate
          </button>
        </form>
      </Card>
      {text ? (
        <Outcome text={text} />
      ) : (
        <div class="card">
          <Empty icon="plan" title="Paste YAML or JSON">
            This is a simulation. Nothing in the cluster changes.
          </Empty>
        </div>
      )}
    </div>
  );
}
