// A plane of hashtags to pan and zoom. Dots are drawn on a canvas; the labels that fit are real links.

import { h } from "./dom.js";
import { counted } from "./format.js";
import { href } from "./links.js";
import { makeRoom } from "./map-spacing.js";
import { redraw } from "./panel.js";

const MAX_ZOOM = 60;
const MARGIN = 36;
const PIXELS_A_LABEL = 7000;
const REACH = 12;
const FEW = 300;

/** Steps of the golden angle keep the hues apart, and lightness those that come close again. */
export const colour = (topic) =>
  `oklch(${[0.68, 0.8, 0.56][Math.floor(topic / 8) % 3]} 0.14 ${(215 + topic * 137.5) % 360})`;

const clamp = (value, low, high) => Math.max(low, Math.min(high, value));

export class MapView {
  topic = null;
  #points = [];
  #marked = null;
  #view = { x: 0.5, y: 0.5, zoom: 1 };
  #pointers = new Map();
  #dragged = 0;
  #frame = 0;
  #canvas = h("canvas");
  #labels = h(".labels");
  #tip = h(".tip", { hidden: true });

  constructor(signal) {
    const button = (text, label, onclick) =>
      h("button.quiet", { "aria-label": label, title: label, onclick }, text);
    const controls = h(
      ".zoom",
      { onpointerdown: (event) => event.stopPropagation() },
      button("+", "Zoom in", () => this.#zoom(1.6)),
      button("−", "Zoom out", () => this.#zoom(1 / 1.6)),
      button("⌂", "Show everything", () => this.#fit(this.#points)),
    );
    const attributes = {
      tabindex: 0,
      role: "group",
      "aria-label": "Map of hashtags. The arrow keys move it, and plus and minus zoom.",
      onkeydown: (event) => this.#key(event),
      onpointerdown: (event) => this.#press(event),
      onpointerleave: () => (this.#tip.hidden = true),
      ondragstart: (event) => event.preventDefault(),
      onclick: (event) => this.#click(event),
    };
    this.element = h(".map", attributes, this.#canvas, controls, this.#labels, this.#tip);
    this.element.addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
    addEventListener("pointermove", (event) => this.#move(event), { signal });
    for (const end of ["pointerup", "pointercancel"]) {
      addEventListener(end, (event) => this.#pointers.delete(event.pointerId), { signal });
    }
    new ResizeObserver(() => this.#invalidate()).observe(this.element);
  }

  /** `points` come commonest first. The view stays where it is. */
  show(points) {
    const [most, earlier] = [points[0].posts, this.#points];
    const smallest = points.length < FEW ? 3.5 : 1.8;
    this.#points = points.map((point) => ({
      ...point,
      radius: smallest + 9 * Math.sqrt(point.posts / most),
    }));
    if (points.length < FEW) makeRoom(this.#points, earlier);
    this.#invalidate();
  }

  /** Says whether the hashtag is on the map. */
  mark(hashtag, { approach }) {
    this.#marked = hashtag;
    const point = this.#points.find((point) => point.hashtag === hashtag);
    if (point && approach) this.#look(point.x, point.y, Math.sqrt(this.#points.length / 60));
    return Boolean(point);
  }

  get isZoomed() {
    return this.#view.zoom > 1;
  }

  select(topic) {
    this.topic = topic;
    this.#fit(this.#points.filter((point) => this.#isLit(point)));
  }

  #isLit(point) {
    return this.topic === null || point.topic === this.topic;
  }

  #fit(points) {
    if (!points.length || points.length === this.#points.length) return this.#look(0.5, 0.5, 1);
    const [[left, right], [top, bottom]] = ["x", "y"].map((axis) => {
      const sorted = points.map((point) => point[axis]).sort((a, b) => a - b);
      const strays = Math.floor(sorted.length / 10);
      return [sorted[strays], sorted.at(-1 - strays)];
    });
    this.#look((left + right) / 2, (top + bottom) / 2, 0.6 / Math.max(right - left, bottom - top, 0.05));
  }

  #look(x, y, zoom) {
    this.#view = { x: clamp(x, 0, 1), y: clamp(y, 0, 1), zoom: clamp(zoom, 1, MAX_ZOOM) };
    this.#tip.hidden = true;
    this.#invalidate();
  }

  /** Pixels for the plane's whole width and height. */
  #scale() {
    return [this.element.clientWidth, this.element.clientHeight].map(
      (size) => (size - 2 * MARGIN) * this.#view.zoom,
    );
  }

  #pan(right, down) {
    const [{ x, y, zoom }, [across, along]] = [this.#view, this.#scale()];
    this.#look(x - right / across, y - down / along, zoom);
  }

  /** The spot under `event`, or else the centre, stays in its place. */
  #zoom(factor, event) {
    const box = this.element.getBoundingClientRect();
    const [dx, dy] = event
      ? [event.clientX - box.x - box.width / 2, event.clientY - box.y - box.height / 2]
      : [0, 0];
    const zoom = clamp(this.#view.zoom * factor, 1, MAX_ZOOM);
    const [[across, along], kept] = [this.#scale(), 1 - this.#view.zoom / zoom];
    this.#look(this.#view.x + (dx * kept) / across, this.#view.y + (dy * kept) / along, zoom);
  }

  #wheel(event) {
    event.preventDefault();
    this.#zoom(
      Math.exp(-clamp(event.deltaY * (event.deltaMode || event.ctrlKey ? 8 : 1), -150, 150) / 350),
      event,
    );
  }

  #key(event) {
    const move = { ArrowLeft: [70, 0], ArrowRight: [-70, 0], ArrowUp: [0, 70], ArrowDown: [0, -70] }[
      event.key
    ];
    const factor = { "+": 1.6, "=": 1.6, "-": 1 / 1.6 }[event.key];
    if (!(move || factor) || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    if (move) this.#pan(...move);
    else this.#zoom(factor);
  }

  #press(event) {
    if (event.button !== 0) return;
    this.#pointers.set(event.pointerId, event);
    this.#dragged = 0;
  }

  #move(event) {
    const last = this.#pointers.get(event.pointerId);
    if (!last) return this.#hover(event);
    const other = [...this.#pointers.values()].find((pointer) => pointer !== last);
    const distance = (a, b) => Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);
    this.#pointers.set(event.pointerId, event);
    this.#dragged += distance(event, last);
    if (this.#dragged < 5) return;
    this.element.setPointerCapture(event.pointerId); // a drag that began on a label does not follow it
    if (other) this.#zoom(distance(event, other) / (distance(last, other) || 1), other);
    else this.#pan(event.clientX - last.clientX, event.clientY - last.clientY);
  }

  #hover(event) {
    const point = event.target === this.#canvas && this.#nearest(event);
    this.#tip.hidden = !point;
    this.#canvas.style.cursor = point ? "pointer" : "";
    if (!point) return;
    this.#tip.textContent = `#${point.hashtag} · ${counted(point.posts, "post")}`;
    const left = clamp(
      point.left - this.#tip.offsetWidth / 2,
      4,
      this.element.clientWidth - this.#tip.offsetWidth - 4,
    );
    this.#tip.style.translate = `${left}px ${point.top + (point.top < 50 ? 14 : -40)}px`;
  }

  #click(event) {
    const point = event.target === this.#canvas && this.#dragged < 5 && this.#nearest(event);
    if (point) location.hash = href("hashtag", point.hashtag);
  }

  #nearest({ offsetX, offsetY }) {
    const distance = (point) => Math.hypot(point.left - offsetX, point.top - offsetY);
    return this.#points
      .filter((point) => distance(point) < REACH)
      .sort((a, b) => distance(a) - distance(b))[0];
  }

  #invalidate() {
    cancelAnimationFrame(this.#frame);
    this.#frame = requestAnimationFrame(() => this.#draw());
  }

  #draw() {
    const { clientWidth: width, clientHeight: height } = this.element;
    const [across, along] = this.#scale();
    const growth = this.#view.zoom ** 0.3 * clamp(width / 800, 0.65, 1);
    const pen = Object.assign(this.#canvas, {
      width: width * devicePixelRatio,
      height: height * devicePixelRatio,
    }).getContext("2d");
    pen.scale(devicePixelRatio, devicePixelRatio);
    for (const point of this.#points) {
      point.left = width / 2 + (point.x - this.#view.x) * across;
      point.top = height / 2 + (point.y - this.#view.y) * along;
      point.size = point.radius * growth;
      pen.fillStyle = colour(point.topic);
      pen.globalAlpha = this.#isLit(point) ? 0.75 : 0.12;
      pen.beginPath();
      pen.arc(point.left, point.top, point.size, 0, 2 * Math.PI);
      pen.fill();
    }
    pen.font = getComputedStyle(this.#labels).font;
    redraw(this.#labels, this.#fittingLabels(pen, width, height));
  }

  /** The commonest hashtags first, each where it covers no other label. */
  #fittingLabels(pen, width, height) {
    const marked = this.#points.filter((point) => point.hashtag === this.#marked);
    const boxes = [{ x: width - 28, y: 60, half: 28, tall: 55 }]; // the zoom buttons
    const labels = [];
    for (const point of new Set([...marked, ...this.#points])) {
      const x = point.left;
      if (!this.#isLit(point) || x < 0 || x > width) continue;
      const half = (point.half ??= pen.measureText(`#${point.hashtag}`).width / 2 + 5);
      const isFree = (y) =>
        boxes.every((box) => Math.abs(box.x - x) >= box.half + half || Math.abs(box.y - y) >= box.tall + 10);
      const sides = this.#points.length < FEW ? [-1, 1] : [-1];
      const y = sides
        .map((side) => point.top + side * (point.size + 8))
        .find((y) => y > 10 && y < height - 10 && isFree(y));
      if (y === undefined || x < half || x > width - half) continue;
      boxes.push({ x, y, half, tall: 10 });
      const place = { "--x": `${x}px`, "--y": `${y}px`, "--colour": colour(point.topic) };
      const link = { href: href("hashtag", point.hashtag), title: counted(point.posts, "post") };
      labels.push(
        h(marked.includes(point) ? "a.marked" : "a", { ...place, ...link }, h("bdi", `#${point.hashtag}`)),
      );
      if (labels.length > (width * height) / PIXELS_A_LABEL) break;
    }
    return labels;
  }
}
