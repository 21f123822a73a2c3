import type { ComponentChildren, VNode } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import type { Place } from '../place.js';
import { Icon, type IconName } from './icon.js';
import { Link } from './links.js';

interface IconButtonProps {
  readonly icon: IconName;
  readonly label: string;
  readonly keys?: string;
  readonly primary?: boolean;
  readonly disabled?: boolean;
  onClick(): void;
}

export function IconButton({ icon, label, keys, primary, ...attributes }: IconButtonProps): VNode {
  return (
    <button
      {...attributes}
      type="button"
      class={`button square${primary ? ' primary' : ''}`}
      aria-label={label}
      title={keys ? `${label} (${keys})` : label}
    >
      <Icon name={icon} />
    </button>
  );
}

const CONFIRMED_FOR_MS = 1500;

/** Browsers offer the clipboard only on HTTPS and on loopback. */
export function CopyButton({
  text,
  label,
  icon = 'copy',
}: {
  text: () => string;
  label: string;
  icon?: IconName;
}): VNode | null {
  const [isCopied, setCopied] = useState(false);
  const copy = async (): Promise<void> => {
    await navigator.clipboard.writeText(text());
    setCopied(true);
    setTimeout(() => setCopied(false), CONFIRMED_FOR_MS);
  };
  return isSecureContext ? (
    <IconButton icon={isCopied ? 'check' : icon} label={isCopied ? 'Copied' : label} onClick={copy} />
  ) : null;
}

export function Command({ text }: { text: string }): VNode {
  return (
    <span class="command">
      <code>{text}</code>
      <CopyButton text={(): string => text} label="Copy the command" />
    </span>
  );
}

interface ChoiceProps {
  readonly label: string;
  /** The key of the address that holds the choice. */
  readonly name: keyof Place;
  readonly value: string;
  readonly options: Readonly<Record<string, string>>;
}

export function Choice({ label, name, value, options }: ChoiceProps): VNode {
  return (
    <nav class="choice" aria-label={label}>
      {Object.entries(options).map(([option, text]) => (
        <Link key={option} to={{ [name]: option }} current={option === value}>
          {text}
        </Link>
      ))}
    </nav>
  );
}

export function Dialog({
  label,
  onClose,
  children,
}: {
  label: string;
  onClose(): void;
  children: ComponentChildren;
}): VNode {
  const dialog = useRef<HTMLDialogElement>(null);
  useEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog ref={dialog} aria-label={label} closedby="any" onClose={onClose}>
      {children}
    </dialog>
  );
}
