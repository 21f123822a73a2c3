import { ABSENT, MaxTree } from './max-tree.js';
import type { NodeFigures } from './snapshot.js';

/** The nodes, sorted into classes whose members have the same figure in each of some tables. */
export class NodeClasses {
  /** By class, in rising order. */
  readonly members: number[][] = [];
  readonly classOf: Int32Array;
  /** Each node's position among the members of its class. */
  readonly positionOf: Int32Array;

  constructor(nodeCount: number, tables: readonly NodeFigures[]) {
    const classOf = new Int32Array(nodeCount);
    for (const table of tables) {
      const classByPair = new Map<number, number>();
      for (let node = 0; node < nodeCount; node++) {
        const pair = (table[node] as number) * nodeCount + (classOf[node] as number);
        if (!classByPair.has(pair)) classByPair.set(pair, classByPair.size);
        classOf[node] = classByPair.get(pair) as number;
      }
    }
    this.classOf = classOf;
    this.positionOf = classOf.map((index, node) => {
      this.members[index] ??= [];
      return this.members[index].push(node) - 1;
    });
  }
}

export interface Leader {
  readonly node: number;
  /** How many nodes of its class have a merit. */
  readonly classSize: number;
}

/** Each class's nodes by merit. A node without one is left out. */
export class Standings {
  private readonly trees: MaxTree[];

  constructor(private readonly classes: NodeClasses) {
    this.trees = classes.members.map(({ length }) => new MaxTree(length));
  }

  /** Returns the merit that the node had. */
  set(node: number, merit: number | undefined): number | undefined {
    const { classOf, positionOf } = this.classes;
    const before = (this.trees[classOf[node] as number] as MaxTree).set(positionOf[node] as number, merit ?? ABSENT);
    return before === ABSENT ? undefined : before;
  }

  /** Leaves these nodes out while `read` runs, and gives it those of them that have a merit. */
  without<Result>(nodes: ReadonlySet<number>, read: (withMerit: number[]) => Result): Result {
    const merits = new Map<number, number>();
    for (const node of nodes) {
      const merit = this.set(node, undefined);
      if (merit !== undefined) merits.set(node, merit);
    }
    try {
      return read([...merits.keys()]);
    } finally {
      for (const [node, merit] of merits) this.set(node, merit);
    }
  }

  /** One node of the highest merit from each class. */
  leaders(): Leader[] {
    const leaders: Leader[] = [];
    this.trees.forEach((tree, index) => {
      const members = this.classes.members[index] as number[];
      if (tree.size > 0) leaders.push({ node: members[tree.firstLeader()] as number, classSize: tree.size });
    });
    return leaders;
  }

  /** Adds the leader, and the nodes of its class that have as much merit, in rising order. */
  addTiedWith(leader: number, nodes: number[]): void {
    const index = this.classes.classOf[leader] as number;
    const [tree, members] = [this.trees[index] as MaxTree, this.classes.members[index] as number[]];
    for (let at: number | undefined = tree.firstLeader(); at !== undefined; at = tree.leaderAfter(at))
      nodes.push(members[at] as number);
  }
}
