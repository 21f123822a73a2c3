import { stripVTControlCharacters } from 'node:util';

/** Undoes what a web page or a terminal does to text: no-break spaces for indents, colours, and carriage returns. */
export function withoutPasteMarks(text: string): string {
  const plain = text.includes('\x1b') ? stripVTControlCharacters(text) : text;
  return plain.replaceAll('\u00a0', ' ').replaceAll('\r', '');
}
