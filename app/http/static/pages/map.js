import { get } from "../api.js";
import { fill, h } from "../dom.js";
import { counted } from "../format.js";
import { remember } from "../links.js";
import { colour, MapView } from "../map-view.js";
import { answer, card } from "../panel.js";
import { heading, note } from "../parts.js";

export function mapPage({ query, signal }) {
  const view = new MapView(signal);
  const remark = h("p.aside");
  let first = true;

  function draw({ points, topics }) {
    view.element.hidden = !points.length;
    if (!points.length) return note("The map appears after the model's first refresh.");
    view.show(points);
    const found = query.tag && view.mark(query.tag, { approach: first });
    const missing = query.tag && !found && `#${query.tag} is not among them. `;
    fill(
      remark,
      `The ${counted(points.length, "commonest hashtag")}. `,
      missing,
      "Drag and scroll, or use the arrow keys, + and −.",
    );
    if (first && query.topic) view.select(Number(query.topic) - 1);
    first = false;
    const buttons = topics.map((tags, topic) => {
      const onclick = () => {
        view.select(view.topic === topic ? null : topic);
        remember({ topic: view.topic === null ? "" : topic + 1, tag: "" });
        buttons.forEach((button, at) => (button.ariaPressed = at === view.topic));
        view.element.scrollIntoView({ block: "nearest" });
      };
      const label = h(
        "bdi",
        tags
          .slice(0, 3)
          .map((tag) => `#${tag}`)
          .join(" "),
      );
      return h(
        "button",
        { onclick, "--colour": colour(topic), "aria-pressed": String(view.topic === topic) },
        label,
      );
    });
    return h(
      "ul.legend",
      buttons.map((button) => h("li", button)),
    );
  }

  // A new model lays the map out anew, which waits while somebody is looking at a part of it.
  const load = () => get("v1/map", {}, signal);
  const legend = answer({ signal, follows: "model", held: () => view.isZoomed, load, draw });
  return [
    heading(
      "Map",
      "Hashtags that mean the same lie close together. Colour is the topic, and size the number of posts.",
    ),
    h(".grid.atlas", h("", view.element, remark), card("Topics", {}, legend)),
  ];
}
