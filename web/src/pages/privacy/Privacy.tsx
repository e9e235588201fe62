import { Erase } from "./Erase";
import { Retention } from "./Retention";

export function Privacy() {
  return (
    <div class="columns">
      <Retention />
      <Erase />
    </div>
  );
}
