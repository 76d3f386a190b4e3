import { forgetToken, get, storedToken } from "../api.js";
import { fill, h } from "../dom.js";
import { ago, counted, sentence, whole } from "../format.js";
import { arrivalRate, live, look, watch } from "../live.js";
import { card, panel } from "../panel.js";
import { figures, heading, note, table } from "../parts.js";

/** Shows `draw(status)` after every look. */
export function statusView(signal, draw, { quiet = false } = {}) {
  const view = h("");
  const update = () => {
    const content = h(
      "",
      !quiet && live.problem && h("p.caution", sentence(live.problem.message)),
      live.status && draw(live.status),
    );
    if (content.textContent !== view.textContent) fill(view, content);
  };
  watch(update, signal);
  update();
  return view;
}

export function healthPage({ signal }) {
  const signOut = () => {
    forgetToken();
    look();
  };
  return [
    h(".title", heading("Health"), storedToken() && h("button.quiet", { onclick: signOut }, "Sign out")),
    statusView(signal, report),
    h(
      ".grid",
      panel("Daemon", {
        signal,
        follows: "looks",
        load: () => get("v1/daemon", {}, signal),
        draw: daemonFacts,
      }),
      card("Sources", {}, statusView(signal, positions, { quiet: true })),
      panel("Rejected records", {
        signal,
        wide: true,
        about: ["The oldest ones. ", h("code", "tagtide rejected"), " lists them all."],
        load: () => get("v1/rejected", { limit: 20 }, signal),
        draw: (records) => table(REJECTED, records, "Every record could be read."),
      }),
    ),
  ];
}

const REJECTED = [
  { title: "Position", cell: (record) => h("code", record.position) },
  { title: "Reason", cell: (record) => record.reason },
  {
    title: "Record",
    cell: ({ record }) => h("code", record.length > 120 ? `${record.slice(0, 120)}…` : record),
  },
];

function daemonFacts(daemon) {
  if (!daemon)
    return note("This server runs no daemon. The figures above come from the store, whoever writes to it.");
  return facts({
    Source: daemon.source,
    State: h(daemon.ready ? "span" : "span.fault", daemon.reason),
    "Messages waiting": daemon.lag ?? "not known",
    "Failed refreshes": daemon.refresh_failures,
  });
}

function positions({ positions }) {
  const position = (text) => h("details", h("summary", "position"), h("code", text));
  const rows = Object.entries(positions).map(([name, text]) => [
    name,
    text.length > 30 ? position(text) : text,
  ]);
  return rows.length ? facts(Object.fromEntries(rows)) : note("No source has been read.");
}

function report(status) {
  const rate = arrivalRate();
  const behind = status.model_batches_behind;
  const published = status.model_version > 0;
  return [
    figures([
      ["Arriving", rate === null ? "…" : whole(rate), "posts a second"],
      ["Last batch", ago(status.last_batch_at), `number ${whole(status.batches)}`],
      ["Not yet in the model", whole(behind), behind === 1 ? "batch" : "batches"],
      ["Output waiting", whole(status.undelivered), "enriched records"],
    ]),
    h(
      ".grid",
      card(
        "Records",
        {},
        facts({
          Posts: status.posts,
          Reposts: status.reposts,
          Duplicates: status.duplicates,
          Deleted: status.deleted,
          Expired: status.expired,
          Rejected: status.rejected,
          "Gaps in the stream": status.gaps,
        }),
      ),
      card(
        "Model",
        {},
        facts({
          Version: status.model_version,
          Published: ago(status.model_published_at),
          "Last refresh took": published ? `${status.model.seconds.toFixed(1)} s` : "",
          "Hashtags with a vector": status.model.hashtags ?? 0,
          "Words with a vector": status.model.words ?? 0,
          "Learned from": counted(status.model.posts ?? 0, "post"),
          "Neighbour lists changed": status.model.lists_changed ?? 0,
        }),
      ),
    ),
  ];
}

function facts(values) {
  const fact = ([name, value]) =>
    h("", h("dt", name), h("dd", typeof value === "number" ? whole(value) : value));
  return h("dl.facts", Object.entries(values).map(fact));
}
