// Hashtags and posts, found by a text or by a concept.

import { get } from "../api.js";
import { h } from "../dom.js";
import { counted } from "../format.js";
import { period } from "../links.js";
import { panel } from "../panel.js";
import { heading, periodForm, postList, ranking, tagLink } from "../parts.js";

export function searchPage({ query: { q = "" }, signal }) {
  return results(heading(`“${q}”`, "Hashtags and posts about these words."), "v1/search", { q }, signal);
}

export function conceptPage({ name, signal }) {
  const title = heading(name, "Hashtags and posts with this concept.");
  return results(title, `v1/concepts/${encodeURIComponent(name)}`, {}, signal);
}

function results(title, path, parameters, signal) {
  const ask = (kind) => () => get(`${path}/${kind}`, { ...parameters, ...period(), k: 15 }, signal);
  const drawTags = (rows) =>
    ranking(rows, {
      name: (row) => tagLink(row.hashtag),
      value: (row) => row.score,
      label: (row) => counted(row.posts, "post"),
      empty: "No hashtag matches.",
    });
  const about = "The bar shows how well each matches.";
  return [
    h(".title", title, periodForm()),
    h(
      ".grid.reverse",
      panel("Hashtags", { signal, about, follows: "model", load: ask("hashtags"), draw: drawTags }),
      panel("Posts", {
        signal,
        follows: "model",
        load: ask("posts"),
        draw: (posts) => postList(posts, "No post matches."),
      }),
    ),
  ];
}
