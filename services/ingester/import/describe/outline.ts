/** A line of a description, with the lines that are indented beneath it. */
export class Outline {
  readonly children: Outline[] = [];

  /** In `text`, every run of tabs or spaces is one space. */
  private constructor(
    readonly text: string,
    readonly line: number,
    private readonly indent: number,
  ) {}

  static of(lines: readonly string[], firstLine: number): Outline {
    const root = new Outline('', firstLine, -1);
    const path = [root];
    for (const [at, line] of lines.entries()) {
      const indent = line.search(/\S/);
      if (indent < 0) continue;
      while ((path.at(-1) ?? root).indent >= indent) path.pop();
      const outline = new Outline(line.replace(/\s+/g, ' ').trim(), firstLine + at, indent);
      path.at(-1)?.children.push(outline);
      path.push(outline);
    }
    return root;
  }

  get heading(): string {
    return this.text.split(':', 1)[0] ?? '';
  }

  /** What follows the heading on its line. */
  get value(): string | undefined {
    const value = this.text.slice(this.heading.length + 1).trim();
    return value === '' || value === '<none>' || value === '<nil>' ? undefined : value;
  }

  part(heading: string): Outline | undefined {
    return this.children.find((child) => child.heading === heading);
  }

  field(heading: string): string | undefined {
    return this.part(heading)?.value;
  }

  under(heading: string): readonly Outline[] {
    return this.part(heading)?.children ?? [];
  }

  /** The entries of a list that starts on its heading's line or beneath it. */
  entries(heading: string): string[] {
    const first = this.field(heading);
    return [...(first ? [first] : []), ...this.under(heading).map(({ text }) => text)];
  }
}
