// A card that loads its own answer, explains a failure, and stays current.

import { fill, h } from "./dom.js";
import { sentence } from "./format.js";
import { live, watch } from "./live.js";
import { note, tagChips } from "./parts.js";

/** The slower an answer, the longer the wait before it is asked for again, so that ingestion keeps its time. */
const rest = (milliseconds) => Math.min(9 * milliseconds, 15000 + milliseconds);

export function card(title, { about, tools, wide } = {}, ...content) {
  const heading = title && h("header", h("", h("h2", title), about && h("p", about)), tools);
  return h(wide ? "section.card.wide" : "section.card", { "aria-label": title }, heading, content);
}

export function panel(title, options) {
  return card(title, options, answer(options));
}

/**
 * Shows `draw(await load())`, and again when the store changes, until `signal` aborts.
 * `follows` says what counts as a change: new "posts", a new "model", every one of the "looks", or "nothing".
 * While `held()` is true, the answer stays as it is.
 */
export function answer({ load, draw, signal, follows = "posts", failed = explain, held }) {
  const body = h(".answer", { "aria-busy": "true" }, h("p.waiting", "Loading"));
  const stamps = {
    posts: () => `${live.status?.batches} ${live.status?.model_version}`,
    model: () => live.status?.model_version,
    looks: () => live.history.at(-1),
    nothing: () => 0,
  };
  let askedAt, shown, restUntil, unreachable;

  async function ask() {
    const started = performance.now();
    [askedAt, restUntil, unreachable] = [stamps[follows](), Infinity, false];
    try {
      const found = await load();
      const text = JSON.stringify(found);
      if (text !== shown) redraw(body, draw(found));
      shown = text;
    } catch (problem) {
      if (signal.aborted) return;
      unreachable = problem.kind === "unavailable";
      if (!(unreachable && shown)) {
        redraw(body, failed(problem));
        shown = undefined;
      }
      if (!problem.kind) reportError(problem);
    }
    body.removeAttribute("aria-busy");
    restUntil = performance.now() + rest(performance.now() - started);
  }

  watch(() => {
    const stale = unreachable || askedAt !== stamps[follows]();
    if (stale && !live.problem && performance.now() >= restUntil && !isBeingCopied(body) && !held?.()) ask();
  }, signal);
  ask();
  return body;
}

export function explain(problem) {
  const [cause] = problem.message.split("; close spellings");
  const offer = problem.similar?.length > 0 && h(".offer", "Did you mean", tagChips(problem.similar));
  return [note(sentence(cause)), offer];
}

/** The keyboard's focus stays on the same link or control. */
export function redraw(element, content) {
  const identity = (control) => control.getAttribute("href") ?? control.dataset.key ?? control.textContent;
  const focused = element.contains(document.activeElement) && identity(document.activeElement);
  fill(element, content);
  if (focused === false) return;
  const controls = [...element.querySelectorAll("a, button, [tabindex]")];
  (controls.find((control) => identity(control) === focused) ?? controls[0])?.focus({ preventScroll: true });
}

function isBeingCopied(element) {
  const selection = getSelection();
  return !selection.isCollapsed && element.contains(selection.anchorNode);
}
