// Simplified Chinese, by the English text of each message.

import { access } from "./access";
import { alerts } from "./alerts";
import { classes } from "./classes";
import { clocks } from "./clocks";
import { common } from "./common";
import { corrections } from "./corrections";
import { door } from "./door";
import { estimates } from "./estimates";
import { keys } from "./keys";
import { logs } from "./logs";
import { muster } from "./muster";
import { people } from "./people";
import { privacy } from "./privacy";
import { problems } from "./problems";
import { rollCall } from "./roll-call";
import { setup } from "./setup";
import { spaces } from "./spaces";
import { term } from "./term";
import { trouble } from "./trouble";
import { voids } from "./voids";
import { why } from "./why";
import { zone } from "./zone";

export const chinese = {
  ...access,
  ...alerts,
  ...classes,
  ...clocks,
  ...common,
  ...corrections,
  ...door,
  ...estimates,
  ...keys,
  ...logs,
  ...muster,
  ...people,
  ...privacy,
  ...problems,
  ...rollCall,
  ...setup,
  ...spaces,
  ...term,
  ...trouble,
  ...voids,
  ...why,
  ...zone,
};
