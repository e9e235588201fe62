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
}

export function ZoneSelect({ none, except, parentsOnly, ...select }: Props) {
  const { tree } = useSite();
  const excepted = tree.get(except ?? "");
  const hidden = new Set(excepted && within(excepted));
  const zones = [...tree.values()]
    .filter((node) => !hidden.has(node) && (!parentsOnly || node.children.length > 0))
    .map((node): Option => [node.id, "\u2003".repeat(node.depth) + node.name]);
  return <Select {...select} options={none === undefined ? zones : [["", none], ...zones]} />;
}
