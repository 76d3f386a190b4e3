import { get } from "../api.js";
import { h } from "../dom.js";
import { counted, percent, whole } from "../format.js";
import { href, period } from "../links.js";
import { answer, card, panel } from "../panel.js";
import { badge, chips, form, heading, table, tagChips, tagLink } from "../parts.js";

const FIELDS = [
  ["seeds", "Seed hashtags", { required: true, size: 22 }],
  ["not", "Keep away from", { placeholder: "optional", size: 16 }],
];

const names = (typed = "") => typed.split(/[\s,#]+/).filter(Boolean);

export function expandPage({ query, signal }) {
  const [seed, not] = [names(query.seeds), names(query.not)];
  const title = heading("Tracking list", "From a few hashtags to the ones worth following with them.");
  const load = () => get("v1/expand", { seed, not, ...period() }, signal);
  const body = seed.length ? answer({ signal, follows: "nothing", load, draw }) : starters(signal);
  return [h(".title", title, form(FIELDS, query, "Expand")), body];
}

function starters(signal) {
  const link = ({ hashtag }) =>
    h("a", { href: href("expand", null, { seeds: hashtag }) }, h("bdi", `#${hashtag}`));
  const curation = (draw) => ({ signal, load: () => get("v1/curation", {}, signal), draw });
  return h(
    ".grid",
    panel("Start from a common hashtag", {
      signal,
      wide: true,
      load: () => get("v1/hashtags", { k: 24 }, signal),
      draw: (tags) => chips(tags.map(link), "No hashtags yet."),
    }),
    panel("Muted", {
      about: "Left out of every answer. Change this on a hashtag's page.",
      ...curation(({ muted }) => tagChips(muted)),
    }),
    panel("Merged", {
      about: "Spellings that count as another hashtag.",
      ...curation(({ merged }) =>
        chips(Object.entries(merged).map(([variant, tag]) => tagLink(tag, `#${variant} → #${tag}`))),
      ),
    }),
  );
}

function draw({ hashtags, unwanted, posts, unwanted_share, rule }) {
  const number = (title, about, cell) => ({ title, about, cell, number: true });
  const name = (row) => [
    tagLink(row.hashtag),
    row.seed && badge("seed"),
    row.variants.length > 0 && h("small", `also ${row.variants.map((tag) => `#${tag}`).join(" ")}`),
  ];
  const columns = [
    { title: "Hashtag", cell: name },
    number("Posts", null, (row) => whole(row.posts)),
    number("Extra posts", "Those that no hashtag above it reaches", (row) => whole(row.extra_posts)),
    unwanted.length > 0 &&
      number("Unwanted", "Its share of unwanted posts", (row) => percent(row.unwanted_share)),
    hashtags.some((row) => row.campaign.authors !== null) &&
      number("Authors", "Few in a campaign", (row) => whole(row.campaign.authors ?? 0)),
    number("Distinct texts", "Few in a campaign", ({ campaign }) =>
      percent(campaign.texts / (campaign.posts || 1)),
    ),
    number(
      "Commonest tag set",
      "The share of its posts with the very same hashtags: high in a campaign",
      (row) => percent(row.campaign.tag_set_share),
    ),
  ].filter(Boolean);
  const share = unwanted.length ? `, of which ${percent(unwanted_share)} are unwanted` : "";
  return h(
    ".stack",
    card(
      "Hashtags",
      { about: `Those found have ${counted(posts, "post")} between them${share}.` },
      table(columns, hashtags, "None."),
    ),
    card("As a stream rule", {}, h("pre.copy", rule)),
  );
}
