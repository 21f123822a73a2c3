import MarkdownIt, { type Token } from 'markdown-it';
import { type ComponentChildren, Fragment, h, type VNode } from 'preact';
import { useMemo } from 'preact/hooks';

/** A cluster's words are in it, so nothing that fetches, links or runs is read as markup. */
const parser = new MarkdownIt({ html: false }).disable(['image', 'link', 'autolink', 'reference']);

function leafOf({ type, tag, content, children }: Token): ComponentChildren {
  if (children) return elementsOf(children);
  if (type === 'fence' || type === 'code_block') return <pre>{content}</pre>;
  if (type === 'softbreak') return ' ';
  return tag ? h(tag, null, content || null) : content;
}

/** Elements are built from tokens, so no text ever passes through the browser's HTML parser. */
function elementsOf(tokens: readonly Token[]): ComponentChildren[] {
  const open: ComponentChildren[][] = [[]];
  let columns: string[] = [];
  for (const [index, token] of tokens.entries()) {
    if (token.type === 'thead_open') columns = [];
    if (token.type === 'th_open') columns.push(tokens[index + 1]?.content ?? '');
    if (token.nesting === 1) open.push([]);
    else if (token.nesting === 0) open.at(-1)?.push(leafOf(token));
    else {
      const children = open.pop();
      const siblings = open.at(-1) ?? [];
      const attributes = token.tag === 'td' ? { 'data-column': columns[siblings.length] } : null;
      siblings.push(token.hidden ? h(Fragment, null, children) : h(token.tag, attributes, children));
    }
  }
  return open.flat();
}

export function Markdown({ text }: { text: string }): VNode {
  return useMemo(() => <article class="card markdown">{elementsOf(parser.parse(text, {}))}</article>, [text]);
}
