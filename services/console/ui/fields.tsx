import type { TargetedInputEvent, VNode } from 'preact';
import { useId, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { messageOf } from '../../kube/index.js';
import { go } from '../place.js';
import { useSession } from '../timeline/session.js';
import { momentTyped } from '../timeline/typed-moment.js';

interface TextFieldProps {
  readonly label: string;
  readonly value: string;
  readonly placeholder?: string;
  /** The value changes by itself. */
  readonly followsClock?: boolean;
  readonly options?: readonly string[];
  /** What it throws is shown beside the field. */
  onEnter(text: string): void;
  /** For a field that is there only while it is in use: it takes the focus, and calls this when it is done. */
  onDone?(): void;
}

/** The browser owns what is being typed. The page writes to the field only while nothing typed is waiting. */
export function TextField(props: TextFieldProps): VNode {
  const { label, value, placeholder = label, followsClock, options, onEnter, onDone } = props;
  const field = useRef<HTMLInputElement>(null);
  const isTyped = useRef(false);
  const [fault, setFault] = useState<string | undefined>(undefined);
  const listId = useId();

  const show = (): void => {
    if (field.current && !isTyped.current) field.current.value = value;
  };
  // A clock that ran on would undo the selection that typing is about to replace.
  const isHeld = followsClock && document.activeElement === field.current;
  useLayoutEffect(() => {
    if (!isHeld) show();
  }, [value, isHeld]);
  useLayoutEffect(() => {
    if (!onDone) return;
    field.current?.focus();
    field.current?.select();
  }, []);

  const enter = (): void => {
    try {
      if (isTyped.current) onEnter(field.current?.value.trim() ?? '');
      isTyped.current = false;
      if (followsClock) field.current?.blur();
      onDone?.();
    } catch (error) {
      setFault(messageOf(error));
    }
  };
  const onInput = ({ currentTarget }: TargetedInputEvent<HTMLInputElement>): void => {
    isTyped.current = true;
    setFault(undefined);
    if (options && ['', ...options].includes(currentTarget.value)) enter();
  };
  const onKeyDown = ({ key }: KeyboardEvent): void => {
    if (key === 'Escape') {
      isTyped.current = false;
      setFault(undefined);
      show();
    }
    if (key === 'Enter' || key === 'Escape') enter();
  };
  return (
    <span class="field">
      <input
        ref={field}
        type="text"
        aria-label={label}
        aria-invalid={fault !== undefined}
        placeholder={placeholder}
        list={options && listId}
        spellcheck={false}
        autocomplete="off"
        autocapitalize="off"
        onInput={onInput}
        onKeyDown={onKeyDown}
        onBlur={enter}
      />
      {options && (
        <datalist id={listId}>
          {options.map((option) => (
            <option key={option} value={option} />
          ))}
        </datalist>
      )}
      {fault && (
        <span class="note tone-critical" role="alert">
          {fault}
        </span>
      )}
    </span>
  );
}

/** Takes what `--at` takes. */
export function MomentField({
  name,
  ...field
}: Pick<TextFieldProps, 'label' | 'value' | 'onDone'> & { name: 'at' | 'from' }): VNode {
  const session = useSession();
  return (
    <TextField
      {...field}
      followsClock
      placeholder="14:05:00, 10m or 1042"
      onEnter={(text): void => go({ [name]: momentTyped(text, session) })}
    />
  );
}

export function NamespaceField(): VNode {
  const { place, sight } = useSession();
  // The list holds still while the sight of a new namespace loads.
  const known = useRef<readonly string[]>([]);
  known.current = sight?.namespaces ?? known.current;
  return (
    <TextField
      label="Namespace"
      value={place.namespace ?? ''}
      options={known.current}
      onEnter={(namespace): void => go({ namespace })}
    />
  );
}
