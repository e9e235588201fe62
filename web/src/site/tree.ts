import { byText } from "../i18n/formats";

export interface ZoneNode {
  id: string;
  name: string;
  depth: number;
  parent?: ZoneNode;
  children: ZoneNode[];
}

/** Every zone by its id, in the order of an outline: each is followed by those below it. */
export type Tree = Map<string, ZoneNode>;

export function growTree(zones: { id: string; name?: string; parent_id?: string }[]): Tree {
  const nodes = new Map(
    zones.map(({ id, name }): [string, ZoneNode] => [id, { id, name: name || id, depth: 0, children: [] }]),
  );
  const top: ZoneNode[] = [];
  for (const zone of zones) {
    const node = nodes.get(zone.id)!;
    node.parent = nodes.get(zone.parent_id ?? "");
    (node.parent?.children ?? top).push(node);
  }
  const tree: Tree = new Map();
  const byName = byText((node: ZoneNode) => node.name);
  const visit = (siblings: ZoneNode[], depth: number) => {
    for (const node of siblings.sort(byName)) {
      node.depth = depth;
      tree.set(node.id, node);
      visit(node.children, depth + 1);
    }
  };
  visit(top, 0);
  return tree;
}

/** The zones above this one, from the top, and then itself. */
export function pathTo(node: ZoneNode | undefined): ZoneNode[] {
  return node ? [...pathTo(node.parent), node] : [];
}

export function within(node: ZoneNode): ZoneNode[] {
  return [node, ...node.children.flatMap(within)];
}

/** Every zone inside this one, or with "" every zone of the site. */
export function below(tree: Tree, zoneId: string): ZoneNode[] {
  return zoneId ? (tree.get(zoneId)?.children.flatMap(within) ?? []) : [...tree.values()];
}
