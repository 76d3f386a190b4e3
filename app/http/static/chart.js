// Volume over time as bars. Pointing or the arrow keys read a bar; a click or Enter opens it.

import { h, svg } from "./dom.js";
import { counted, date, percent, short } from "./format.js";
import { note } from "./parts.js";

const TICKS = 8;

/** `open(first, last)` is given the chosen step's first and last day or hour, as the API takes them. */
export function volumeChart({ points, step }, { shares = false, open } = {}) {
  const values = points.map((point) => (shares ? point.share : point.posts + point.reposts));
  const highest = values.reduce((a, b) => Math.max(a, b), 0);
  if (!highest) return note("No posts in this period.");
  const top = roundUp(shares ? highest : 2 * Math.ceil(highest / 2));
  const bars = values
    .map((value, at) => `M${at + 0.1} 1v${value && -Math.max(value / top, 0.012)}h.8V1z`)
    .join("");
  const cursor = svg("rect", { class: "cursor", width: 1, height: 1 });
  const readout = h("output");
  let current, opens;

  function read(at, prefix = "") {
    current = Math.max(0, Math.min(points.length - 1, at));
    const { start, posts, reposts, share } = points[current];
    const facts = [counted(posts, "post"), reposts && counted(reposts, "repost")];
    facts.push(share > 0 && share < 1 && `${percent(share)} of the stream`);
    const when = `${prefix}${step === "week" ? "week of " : ""}${date(start, step)}`;
    readout.textContent = `${when}: ${facts.filter(Boolean).join(", ")}`;
    cursor.setAttribute("x", current);
  }

  const readPeak = () => read(values.indexOf(highest), "peak, ");
  const choose = () => open?.(...bounds(points[current].start, step));
  const point = (event) => {
    const box = plot.getBoundingClientRect();
    read(Math.floor(((event.clientX - box.left) / box.width) * points.length));
  };
  const onkeydown = (event) => {
    const to = { ArrowLeft: current - 1, ArrowRight: current + 1, Home: 0, End: Infinity }[event.key];
    if (event.key === "Enter") choose();
    if (to === undefined || event.altKey) return;
    event.preventDefault();
    read(to);
  };
  const plot = h(
    ".plot",
    {
      tabindex: 0,
      role: "application",
      "data-key": "chart",
      "aria-label": `Volume by ${step}. The arrow keys read it, and Enter opens a ${step}.`,
      onpointerdown: (event) => {
        const before = current;
        point(event);
        opens = event.pointerType !== "touch" || current === before; // a first tap only reads
      },
      onpointermove: point,
      onpointerleave: (event) => event.pointerType === "mouse" && readPeak(),
      onclick: () => opens && choose(),
      onkeydown,
    },
    svg(
      "svg",
      { viewBox: `0 0 ${points.length} 1`, preserveAspectRatio: "none" },
      cursor,
      svg("path", { d: bars }),
    ),
  );
  readPeak();
  const levels = [top, top / 2, 0].map((level) => h("span", (shares ? percent : short)(level)));
  return h("figure.chart", readout, h(".levels", levels), plot, h(".ticks", ticks(points, step)));
}

function roundUp(value) {
  const unit = 10 ** Math.floor(Math.log10(value));
  return unit * [1, 1.2, 1.6, 2, 3, 4, 5, 6, 8, 10].find((factor) => factor * unit >= value * 0.999999);
}

/** Labels where a year, a month, a day or an hour begins: the longest of them that the chart has several of. */
function ticks(points, step) {
  const starts = (length) =>
    points.flatMap(({ start }, at) =>
      at && start.slice(0, length) !== points[at - 1].start.slice(0, length) ? at : [],
    );
  const units = Object.entries({ year: 4, month: 7, day: 10, hour: 13 });
  const finest = step === "week" ? "day" : step;
  const [unit, length] = units.find(([unit, length]) => unit === finest || starts(length).length >= 3);
  const spots = points.length > 2 ? starts(length) : [...points.keys()];
  const stride = Math.ceil(spots.length / TICKS);
  const label = (at) => {
    const text = date(points[at].start, unit);
    return unit === "hour" ? text.slice(-5) : unit === "day" ? text.slice(0, -5) : text;
  };
  return spots
    .filter((_, n) => n % stride === 0)
    .map((at) => h("span", { "--at": (at + 0.5) / points.length }, label(at)));
}

function bounds(start, step) {
  const last = new Date(start);
  if (step === "hour") return [start, new Date(+last + 36e5).toISOString().replace(".000", "")];
  if (step === "week") last.setUTCDate(last.getUTCDate() + 6);
  const length = { year: 4, month: 7 }[step] ?? 10;
  return [start.slice(0, length), last.toISOString().slice(0, length)];
}
