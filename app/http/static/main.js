// Draws the page that the address names, and keeps the frame around it current.

import { fill, h } from "./dom.js";
import { here } from "./links.js";
import { follow, live, look, watch } from "./live.js";
import { apiPage } from "./pages/api.js";
import { changePage } from "./pages/change.js";
import { expandPage } from "./pages/expand.js";
import { hashtagPage } from "./pages/hashtag.js";
import { healthPage } from "./pages/health.js";
import { mapPage } from "./pages/map.js";
import { overviewPage } from "./pages/overview.js";
import { conceptPage, searchPage } from "./pages/search.js";
import { signInPage } from "./pages/sign-in.js";
import { textPage } from "./pages/text.js";
import { trendsPage } from "./pages/trends.js";
import { redraw } from "./panel.js";
import { heading } from "./parts.js";
import { attachSearch } from "./search.js";

// A page is a function of `{ name, query, signal }` to its content. The signal aborts when the page is left.
const PAGES = new Map([
  ["", overviewPage],
  ["hashtag", hashtagPage],
  ["search", searchPage],
  ["concept", conceptPage],
  ["trends", trendsPage],
  ["map", mapPage],
  ["change", changePage],
  ["expand", expandPage],
  ["text", textPage],
  ["health", healthPage],
  ["api", apiPage],
]);

const main = document.querySelector("main");
const indicator = document.querySelector("#live");
const isLocked = () => live.problem?.kind === "unauthorized";
const missingPage = () => heading("There is no such page", h("a", { href: "#/" }, "Go to the overview"));
let shown = {};

function drawPage() {
  const { page, name, query } = here();
  const before = shown;
  before.leaving?.abort();
  shown = { place: `${page}/${name}`, locked: isLocked(), leaving: new AbortController() };
  const draw = shown.locked ? signInPage : (PAGES.get(page) ?? missingPage);
  const content = draw({ name, query, signal: shown.leaving.signal });
  if (before.place === shown.place && before.locked === shown.locked) {
    main.style.minHeight = `${main.offsetHeight}px`; // so that the page stays scrolled while it loads
    redraw(main, content);
  } else {
    main.style.minHeight = "";
    fill(main, content);
    scrollTo(0, 0);
    (main.querySelector("[data-focus]") ?? (before.place ? main : null))?.focus({ preventScroll: true });
  }
  document.title = `${main.querySelector("h1").textContent} · tagtide`;
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = link.hash === `#/${page}` ? "page" : null;
    if (link.ariaCurrent) link.parentNode.scrollLeft = link.offsetLeft - innerWidth / 3;
  }
}

function drawIndicator() {
  const state = isLocked() ? "Locked" : live.paused ? "Paused" : live.problem ? "Offline" : "Live";
  const version = live.status?.model_version;
  indicator.dataset.state = state;
  indicator.ariaPressed = live.paused;
  fill(indicator, state, live.status && h("span", version ? ` · model ${version}` : " · no model yet"));
}

attachSearch(document.querySelector("#search"));
document.querySelector("#skip").addEventListener("click", () => main.focus());
indicator.addEventListener("click", () => {
  live.paused = !live.paused;
  drawIndicator();
});
addEventListener("hashchange", drawPage);
watch(() => {
  drawIndicator();
  if (shown.locked !== isLocked()) drawPage();
});
look();
follow();
