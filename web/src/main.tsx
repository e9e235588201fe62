import { render } from "preact";
import { followSignInLinks } from "./access/link";
import { startSession } from "./access/session";
import { App } from "./app/App";
import { followPreferences } from "./app/preferences";
import { isCheckIn } from "./app/router";
import { startMarkQueue } from "./offline/marks";
import { startOutbox } from "./offline/outbox";
import { guardAgainstDoubleTaps } from "./ui/doubleTaps";
import "./styles/index.css";

guardAgainstDoubleTaps();
followPreferences();
followSignInLinks();
// A pupil's phone has no session to ask for.
let hasStarted = false;
isCheckIn.subscribe((isPupil) => {
  if (isPupil || hasStarted) return;
  hasStarted = true;
  startSession();
});
startOutbox();
startMarkQueue();
render(<App />, document.getElementById("app")!);

// Browsers offer this only over HTTPS and on localhost. Without it, a page that is open still works.
if ("serviceWorker" in navigator) navigator.serviceWorker.register("sw.js").catch(console.warn);
