// Simplified Chinese, by the English text of each message.

import { common } from "./common";
import { door } from "./door";
import { muster } from "./muster";
import { rollCall } from "./roll-call";
import { setup } from "./setup";
import { why } from "./why";
import { zone } from "./zone";

export const chinese = { ...common, ...door, ...muster, ...rollCall, ...setup, ...why, ...zone };
