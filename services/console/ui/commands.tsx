import type { VNode } from 'preact';
import { shellWord } from '../format.js';
import { useSession } from '../timeline/session.js';
import { Command } from './controls.js';

/** A command that asks this twin about this cluster at this moment, wherever it is pasted. `text` is quoted for a shell. */
export function TwinCommand({ text }: { text: string }): VNode {
  const { head, place } = useSession();
  const flags = {
    '--server': new URL('.', location.href).href.replace(/\/$/, ''),
    '--cluster': head.name,
    // It acts on the cluster as it is, and refuses a moment.
    '--at': text.includes(' --apply') ? undefined : place.at,
  };
  const missing = Object.entries(flags).flatMap(([flag, value]) =>
    value && !text.includes(` ${flag} `) ? `${flag} ${shellWord(value)}` : [],
  );
  return <Command text={[text, ...missing].join(' ')} />;
}

/** Advice in which commands stand between backticks. A full stop after a command's box would be left alone on its line. */
export function Remedy({ text }: { text: string }): VNode {
  const commandOf = (part: string, key: number): VNode =>
    part.startsWith('twin ') ? <TwinCommand key={key} text={part} /> : <Command key={key} text={part} />;
  return (
    <p class="remedy">{text.split(/`([^`]+)`\.?/).map((part, index) => (index % 2 ? commandOf(part, index) : part))}</p>
  );
}
