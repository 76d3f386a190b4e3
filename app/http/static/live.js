// Follows the store's status, which tells the panels when they are out of date.

import { get } from "./api.js";

const EVERY_MS = 2000;
const events = new EventTarget();
let asking = false;

export const live = { status: null, problem: null, paused: false, history: [] };

/** Calls `listener` after every look at the status, until `signal` aborts. */
export function watch(listener, signal) {
  events.addEventListener("look", listener, { signal });
}

export async function look() {
  if (asking) return;
  asking = true;
  try {
    live.status = await get("v1/status", {}, AbortSignal.timeout(15000));
    live.problem = null;
    live.history = [...live.history.slice(-15), { at: performance.now(), status: live.status }];
  } catch (problem) {
    live.problem = problem;
  }
  asking = false;
  events.dispatchEvent(new Event("look"));
}

export function follow() {
  const lookIfWanted = () => {
    if (!document.hidden && !live.paused && live.problem?.kind !== "unauthorized") look();
  };
  setInterval(lookIfWanted, EVERY_MS);
  document.addEventListener("visibilitychange", lookIfWanted);
}

/** Posts and reposts a second over the last looks; null before the second look. */
export function arrivalRate() {
  const [first, last] = [live.history[0], live.history.at(-1)];
  const arrived = ({ status }) => status.posts + status.reposts + status.deleted + status.expired;
  return first === last
    ? null
    : Math.max(0, (1000 * (arrived(last) - arrived(first))) / (last.at - first.at));
}
