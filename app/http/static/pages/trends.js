import { get } from "../api.js";
import { h } from "../dom.js";
import { counted, date, short, whole } from "../format.js";
import { answer, card } from "../panel.js";
import { badge, chips, conceptLink, form, heading, note, ranking, tagLink } from "../parts.js";

const FIELDS = [
  [
    "at",
    "Window ends",
    { placeholder: "newest post", title: "A day such as 2020-03-14, or a time", size: 12 },
  ],
  ["window", "Length", { placeholder: "auto", title: "Such as 6h or 7d", size: 7 }],
  ["baseline", "Baseline", { placeholder: "auto", title: "Such as 28d", size: 7 }],
];

export function trendsPage({ query, signal }) {
  const { at, window, baseline, since, until } = query;
  const controls = form(FIELDS, query, "Show");
  controls.append(...["since", "until"].map((name) => h("input", { type: "hidden", name })));
  return [
    h(".title", heading("Trends", "What bursts against its own usual share of the stream."), controls),
    answer({
      signal,
      load: () => get("v1/trends", { at, window, baseline, since, until, k: 12 }, signal),
      draw,
    }),
  ];
}

function draw(trends) {
  const jump = `The collection's own volume is ${trends.volume_ratio?.toFixed(1)} times its usual rate.`;
  const about =
    trends.baseline_posts > 0 &&
    `, against ${whole(trends.baseline_posts)} since ${date(trends.baseline_since)}`;
  const concepts = ranking(trends.concepts, {
    name: (burst) => conceptLink(burst.name),
    value: (burst) => burst.score,
    label: rise,
    empty: "No concept stands out.",
  });
  return [
    trends.volume_jump && h("p.caution", jump, " A change in what is collected can look like a trend."),
    h(
      ".grid.uneven",
      card("Stories", { about: [windowOf(trends), about] }, storyList(trends, { full: true })),
      card("Concepts", { about: "The bar shows how clear the burst is." }, concepts),
    ),
  ];
}

export function windowOf({ since, until, posts }) {
  const precision = new Date(until) - new Date(since) < 3 * 864e5 ? "hour" : "day";
  const end = precision === "day" ? new Date(until) - 1 : until;
  return `${date(since, precision)} to ${date(end, precision)}: ${counted(posts, "post")}`;
}

export function storyList({ stories, baseline_posts }, { full = false } = {}) {
  if (!baseline_posts) return note("There are no earlier posts to compare with yet.");
  if (!stories.length) return note("Nothing is bursting.");
  return h(
    "ol.stories",
    stories.map((story) => storyItem(story, full)),
  );
}

function storyItem({ hashtags, concepts, words, yearly }, full) {
  const [lead, ...others] = hashtags;
  const tag = (burst) => {
    const link = tagLink(burst.name);
    link.append(h("small", short(burst.posts)));
    return link;
  };
  const links = concepts.slice(0, 5).map((burst, at) => [at ? ", " : "Concepts: ", conceptLink(burst.name)]);
  return h(
    "li",
    h(
      "header",
      h("h3", tagLink(lead.name), yearly && badge("yearly", "It burst at this time last year too")),
      h("span", `${counted(lead.posts, "post")} · `, h("b", rise(lead))),
    ),
    words.length > 0 && h("p", words.join(", ")),
    others.length > 0 && chips(others.slice(0, full ? 12 : 3).map(tag)),
    full && links.length > 0 && h("p", links),
  );
}

function rise({ posts, expected }) {
  const times = posts / expected;
  return expected < 0.5 ? "usually none" : `${times < 10 ? times.toFixed(1) : whole(times)}× usual`;
}
