// Simplified Chinese, by the English text of each message.

import { access } from "./access";
import { alerts } from "./alerts";
import { clocks } from "./clocks";
import { common } from "./common";
import { corrections } from "./corrections";
import { door } from "./door";
import { estimates } from "./estimates";
import { muster } from "./muster";
import { privacy } from "./privacy";
import { problems } from "./problems";
import { rollCall } from "./roll-call";
import { setup } from "./setup";
import { spaces } from "./spaces";
import { trouble } from "./trouble";
import { voids } from "./voids";
import { why } from "./why";
import { zone } from "./zone";

export const chinese = {
  ...access,
  ...alerts,
  ...clocks,
  ...common,
  ...corrections,
  ...door,
  ...estimates,
  ...muster,
  ...privacy,
  ...problems,
  ...rollCall,
  ...setup,
  ...spaces,
  ...trouble,
  ...voids,
  ...why,
  ...zone,
};
