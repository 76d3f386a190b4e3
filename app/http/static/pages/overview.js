import { get } from "../api.js";
import { volumeChart } from "../chart.js";
import { h } from "../dom.js";
import { ago, whole } from "../format.js";
import { href } from "../links.js";
import { answer, card, panel } from "../panel.js";
import { figures, heading, ranking, tagLink } from "../parts.js";
import { statusView } from "./health.js";
import { storyList, windowOf } from "./trends.js";

export function overviewPage({ signal }) {
  const open = (since, until) => (location.hash = href("trends", null, { since, until }));
  return [
    heading("Overview"),
    statusView(signal, totals),
    h(
      ".grid",
      panel("Volume", {
        signal,
        wide: true,
        about: "Choose a bar to see what was trending then.",
        load: () => get("v1/volume", {}, signal),
        draw: (volume) => volumeChart(volume, { open }),
      }),
      card(
        "Trending",
        { tools: h("a", { href: "#/trends" }, "All trends") },
        answer({
          signal,
          load: () => get("v1/trends", { k: 5 }, signal),
          draw: (trends) => [h("p.aside", windowOf(trends)), storyList(trends)],
        }),
      ),
      panel("Most used", {
        signal,
        load: () => get("v1/hashtags", { k: 15 }, signal),
        draw: (tags) =>
          ranking(tags, {
            name: (row) => tagLink(row.hashtag),
            value: (row) => row.posts,
            label: (row) => whole(row.posts),
            empty: "No hashtags yet.",
          }),
      }),
    ),
  ];
}

function totals(status) {
  if (!status.batches) {
    const ways = [h("code", "tagtide replay FILE"), ", ", h("code", "tagtide run SOURCE"), " or "];
    return card("The store is empty", {}, h("p", "Fill it with ", ways, h("code", "POST /v1/records"), "."));
  }
  return figures([
    ["Posts", whole(status.posts), `last batch ${ago(status.last_batch_at)}`],
    ["Hashtags", whole(status.hashtags), `${whole(status.model.hashtags ?? 0)} in the model`],
    ["Words", whole(status.words), `${whole(status.model.words ?? 0)} in the model`],
    [
      "Model version",
      status.model_version || "none yet",
      status.model_version > 0 && ago(status.model_published_at),
    ],
  ]);
}
