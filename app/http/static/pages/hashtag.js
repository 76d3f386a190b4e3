import { change, get, tagPath } from "../api.js";
import { volumeChart } from "../chart.js";
import { fill, h } from "../dom.js";
import { counted, date, percent, whole } from "../format.js";
import { href, period, varied } from "../links.js";
import { answer, card, explain, panel, redraw } from "../panel.js";
import * as parts from "../parts.js";
import { comparison } from "./change.js";

const NEIGHBORS = [
  { title: "Hashtag", cell: (row) => parts.tagLink(row.hashtag) },
  { title: "Likeness", cell: (row) => parts.meter(row.score, row.score.toFixed(2)) },
  { title: "Shared words", cell: (row) => h("span.words", row.shared_words.slice(0, 4).join(", ")) },
  { title: "Posts", number: true, cell: (row) => whole(row.posts) },
  {
    title: "Together",
    number: true,
    about: "Posts with both hashtags",
    cell: (row) => whole(row.posts_together),
  },
];

export function hashtagPage({ name, query, signal }) {
  const title = h("", parts.heading(`#${name}`));
  const [details, company] = [h(""), h("")];
  const ask = (rest, parameters) => () => get(tagPath(name, rest), { ...period(), ...parameters }, signal);
  const summary = answer({
    signal,
    load: ask(""),
    draw: (overview) => {
      redraw(title, parts.heading(`#${overview.spelling}`, remarks(overview)));
      if (!details.firstChild) fill(details, panels(overview, company, query, ask, signal));
      redraw(company, parts.countedTags(overview.used_with));
      return totals(overview);
    },
    failed: (problem) =>
      card(
        null,
        {},
        explain(problem),
        problem.kind === "unknown_hashtag" && h("p.offer", "Search the posts for", parts.wordLink(name)),
      ),
  });
  return [h(".title", title, parts.periodForm()), summary, details];
}

function remarks({ hashtag, merged, muted }) {
  const links = [
    h("a", { href: href("map", null, { tag: hashtag }) }, "Show on the map"),
    h("a", { href: href("expand", null, { seeds: hashtag }) }, "Start a tracking list"),
    curate(muted ? "Unmute" : "Mute", muted ? "DELETE" : "PUT", "muted", hashtag),
  ];
  return h("span.actions", muted && parts.badge("muted"), merged.length > 0 && parts.badge("merged"), links);
}

function totals({ posts, reposts, first_seen, last_seen, campaign }) {
  const read = `in ${counted(campaign.posts, "post")}`;
  return parts.figures([
    ["Posts", whole(posts), reposts > 0 && `and ${counted(reposts, "repost")}`],
    first_seen && ["Last seen", date(last_seen), `first on ${date(first_seen)}`],
    campaign.authors !== null && ["Authors", whole(campaign.authors), read],
    posts > 0 && ["Distinct texts", percent(campaign.texts / campaign.posts), read],
    posts > 0 && ["Commonest set of tags", percent(campaign.tag_set_share), "of those posts"],
  ]);
}

function panels(overview, company, query, ask, signal) {
  const open = (since, until) => (location.hash = varied({ since, until }));
  const { before, after } = query;
  const main = [
    panel("Neighbours", {
      signal,
      about: query.apart
        ? "They mean the same, but rarely share a post."
        : "The hashtags that mean most nearly the same.",
      tools: parts.choice("apart", { "": "Nearest", true: "Rarely together" }, query.apart),
      load: ask("/neighbors/explained", { apart: query.apart }),
      draw: (rows) => parts.table(NEIGHBORS, rows, "None."),
    }),
    panel("Change of meaning", {
      signal,
      follows: "model",
      about: "Each period is read from its own posts alone.",
      load: () => get(tagPath(overview.hashtag, "/compare"), { before, after, k: 8 }, signal),
      draw: comparison,
      tools: parts.form(
        [
          ["before", "Before", { placeholder: "first half", size: 8 }],
          ["after", "After", { placeholder: "second half", size: 8 }],
        ],
        query,
        "Compare",
      ),
    }),
    panel("Example posts", { signal, follows: "model", load: ask("/posts", { k: 8 }), draw: parts.postList }),
  ];
  const side = [
    panel("Concepts", {
      signal,
      about: "Of its latest posts.",
      load: () => get(tagPath(overview.hashtag, "/concepts"), {}, signal),
      draw: ({ concepts }) => conceptRanking(concepts),
    }),
    panel("Words", {
      signal,
      load: ask("/words", { k: 20 }),
      draw: (words) => parts.chips(words.map(({ word }) => parts.wordLink(word))),
    }),
    card("Used with", {}, company),
    panel("Spellings", {
      signal,
      follows: "model",
      load: () => get(tagPath(overview.hashtag, "/variants"), {}, signal),
      draw: (groups) => spellings(overview, groups),
    }),
  ];
  const volume = panel("Volume", {
    signal,
    wide: true,
    tools: parts.choice("scale", { "": "Posts", share: "Share of the stream" }, query.scale),
    load: ask("/volume"),
    draw: (found) => volumeChart(found, { shares: query.scale === "share", open }),
  });
  return h(".grid.uneven", volume, h(".stack", main), h(".stack", side));
}

export function conceptRanking(concepts) {
  return parts.ranking(concepts, {
    name: (row) => [parts.conceptLink(row.concept), row.inferred && parts.inferredBadge()],
    value: (row) => row.score,
    label: (row) => row.score.toFixed(2),
    empty: "No known concepts.",
  });
}

function spellings({ hashtag, merged }, groups) {
  const others = groups
    .flatMap((group) => [group, ...group.variants])
    .filter((row) => row.hashtag !== hashtag);
  const rows = [
    merged.map((name) =>
      h(
        "li",
        h("span", h("bdi", `#${name}`), h("small", "counted in")),
        curate("Separate", "DELETE", "merged", name),
      ),
    ),
    others.map(({ hashtag: name, posts }) =>
      h(
        "li",
        h("span", parts.tagLink(name), h("small", whole(posts))),
        curate("Merge", "PUT", "merged", name, { into: hashtag }),
      ),
    ),
  ].flat();
  return rows.length ? h("ul.rows", rows) : parts.note("No other spelling is in use.");
}

/** A button that changes the store's merges or mutes, for everybody who uses it. */
function curate(label, method, list, name, parameters) {
  const onclick = async ({ target }) => {
    try {
      await change(method, `v1/curation/${list}/${encodeURIComponent(name)}`, parameters);
      dispatchEvent(new Event("hashchange"));
    } catch (problem) {
      target.replaceWith(h("span.fault", { role: "alert" }, problem.message));
    }
  };
  return h("button.link", { onclick, "aria-label": `${label} #${name}` }, label);
}
