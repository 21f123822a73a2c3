import { existsSync, readdirSync, readFileSync } from 'node:fs';
import MarkdownIt from 'markdown-it';
import { expect, test } from 'vitest';

const ROOT = new URL('../../', import.meta.url);
const PAGES = ['README.md', ...readdirSync(new URL('docs', ROOT)).map((name) => `docs/${name}`)].filter((name) =>
  name.endsWith('.md'),
);

const tokensOf = (page: URL) => new MarkdownIt().parse(readFileSync(page, 'utf8'), {});

function relativeLinksOf(page: URL): string[] {
  return tokensOf(page)
    .flatMap(({ children }) => children ?? [])
    .flatMap((token) => token.attrGet('href') ?? token.attrGet('src') ?? [])
    .map(String)
    .filter((link) => !URL.canParse(link));
}

/** As GitHub makes them from headings. */
function anchorsOf(page: URL): string[] {
  return tokensOf(page)
    .filter((_token, index, tokens) => tokens[index - 1]?.type === 'heading_open')
    .map(
      ({ content }) =>
        `#${content
          .toLowerCase()
          .replace(/[^\w -]/g, '')
          .replaceAll(' ', '-')}`,
    );
}

function resolves(link: string, page: URL): boolean {
  const target = new URL(link, page);
  return existsSync(target) && (!target.hash || anchorsOf(target).includes(target.hash));
}

test.each(PAGES)('every relative link and anchor in %s resolves', (name) => {
  const page = new URL(name, ROOT);
  expect(relativeLinksOf(page).filter((link) => !resolves(link, page))).toEqual([]);
});

test('the README links to every page', () => {
  expect(['README.md', ...relativeLinksOf(new URL('README.md', ROOT))]).toEqual(expect.arrayContaining(PAGES));
});

test('a missing file or heading is noticed', () => {
  const links = ['api.md#errors', 'api.md#no-such-heading', 'no-such-page.md'];
  expect(links.map((link) => resolves(link, new URL('docs/limits.md', ROOT)))).toEqual([true, false, false]);
});
