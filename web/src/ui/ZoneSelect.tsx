import { useSite } from "../site/hooks";
import { within } from "../site/tree";
import { Select, type Option, type SelectProps } from "./fields";

interface Props extends Omit<SelectProps, "options"> {
  /** What choosing no zone is called, if that is allowed. */
  none?: string;
  /** Leaves out this zone and those below it. */
  except?: string;
  /** Offers only the zones that have others inside them. */
  parentsOnly?: boolean;
  /** Leaves out the rooms of rules, which come and go. */
  lastingOnly?: boolean;
}

export function ZoneSelect({ none, except, parentsOnly, lastingOnly, ...select }: Props) {
  const site = useSite();
  const { tree } = site;
  const excepted = tree.get(except ?? "");
  const hidden = new Set(excepted && within(excepted));
  const zones = [...tree.values()]
    .filter((node) => !hidden.has(node) && (!parentsOnly || node.children.length > 0))
    .filter((node) => !(lastingOnly && site.zones.isRoom(node.id)))
    .map((node): Option => [node.id, "\u2003".repeat(node.depth) + node.name]);
  return <Select {...select} options={none === undefined ? zones : [["", none], ...zones]} />;
}
