import { post } from "../api.js";
import { fill, h } from "../dom.js";
import { percent } from "../format.js";
import { remember } from "../links.js";
import { live, watch } from "../live.js";
import { card, explain } from "../panel.js";
import { conceptLink, heading, inferredBadge, meter, ranking, table, tagLink } from "../parts.js";
import { conceptRanking } from "./hashtag.js";

const EXAMPLES = ["Apple and Microsoft both sell laptops", "Bake the apple with butter and honey"];
const PAUSE_MS = 200;

export function textPage({ query, signal }) {
  const box = h("textarea", {
    rows: 3,
    "data-focus": true,
    dir: "auto",
    "aria-label": "Text",
    placeholder: "Type or paste a post",
  });
  const found = h(".answer", { "aria-live": "polite" });
  let request, timer, version;

  async function read() {
    if (signal.aborted) return;
    request?.abort();
    const own = (request = new AbortController()).signal;
    const text = box.value.trim();
    version = live.status?.model_version;
    remember({ q: text.length <= 2000 && text });
    if (!text) return fill(found);
    found.ariaBusy = true;
    const hashtags = version ? post("v1/suggest", { texts: [text] }, own) : [[]];
    const content = await Promise.all([post("v1/concepts", { texts: [text] }, own), hashtags]).then(
      draw,
      explain,
    );
    if (own.aborted) return;
    fill(found, content);
    found.ariaBusy = null;
  }

  function use(text) {
    box.value = text;
    read();
  }

  box.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(read, PAUSE_MS);
  });
  watch(() => version !== live.status?.model_version && read(), signal);
  use(query.q ?? "");
  const examples = EXAMPLES.map((text) => h("button.link", { onclick: () => use(text) }, text));
  return [
    heading(
      "Read a text",
      "Its terms, the sense of each in this context, and its concepts. The text is not stored.",
    ),
    h(".stack", card(null, {}, box, h("p.actions", "Try:", examples)), found),
  ];
}

function draw([[{ terms, concepts }], [hashtags]]) {
  const heaviest = Math.max(...terms.map((row) => row.score));
  const columns = [
    { title: "Term", cell: (row) => h("b", row.term) },
    { title: "Sense here", cell: (row) => [conceptLink(row.concept), row.inferred && inferredBadge()] },
    { title: "Weight", cell: (row) => meter(row.score / heaviest, row.score.toFixed(2)) },
  ];
  const suggested = ranking(hashtags, {
    name: (row) => tagLink(row.hashtag),
    value: (row) => row.score,
    label: (row) => percent(row.score),
    empty: "The model knows none of these words.",
  });
  return h(
    ".grid.three",
    card("Terms", {}, table(columns, terms, "No known terms.")),
    card("Concepts", {}, conceptRanking(concepts)),
    card("Suggested hashtags", {}, suggested),
  );
}
