import { get } from "../api.js";
import { h } from "../dom.js";
import { counted, percent, span, whole } from "../format.js";
import { href } from "../links.js";
import { answer, card } from "../panel.js";
import { countedTags, form, heading, meter, note, table, tagChips } from "../parts.js";

const PERIOD = { required: true, size: 21, title: "Such as 2019, 2020-03 or 2020-03..2020-06" };

export function changePage({ query, signal }) {
  const controls = form(
    [
      ["before", "Before", PERIOD],
      ["after", "After", PERIOD],
    ],
    query,
    "Compare",
  );
  const load = async () => {
    const periods = query.before && query.after ? query : await halves(signal);
    if (!periods) return null;
    const { before, after } = periods;
    controls.before.value ||= before;
    controls.after.value ||= after;
    return { periods: { before, after }, ...(await get("v1/compare", { before, after }, signal)) };
  };
  const draw = (found) => (found ? movers(found) : note("The posts span too short a time to compare."));
  return [
    h(
      ".title",
      heading("Change of meaning", "Hashtags whose words changed more than chance explains."),
      controls,
    ),
    answer({ signal, follows: "nothing", load, draw }),
  ];
}

/** The stream's last two years if it spans three or more, and otherwise its two halves. */
async function halves(signal) {
  const days = (await get("v1/volume", {}, signal)).points.filter((point) => point.posts);
  const name = (at, length) => days.at(at).start.slice(0, length);
  if (days.length < 2) return null;
  const [first, last] = [Number(name(0, 4)), Number(name(-1, 4))];
  if (last - first >= 2) return { before: `${last - 1}`, after: `${last}` };
  const middle = days[Math.floor(days.length / 2)].start.replace(/T00:00:00Z$/, "");
  const before = new Date(new Date(middle) - 1).toISOString().slice(0, middle.length > 10 ? 19 : 10);
  return { before: `${name(0, 10)}..${before}`, after: `${middle}..${name(-1, 10)}` };
}

function movers({ periods, before, after, tested, found, moved, new: fresh }) {
  const words = (list) => h("span.words", list.slice(0, 5).join(", "));
  const columns = [
    {
      title: "Hashtag",
      cell: (row) => h("a", { href: href("hashtag", row.hashtag, periods) }, h("bdi", `#${row.hashtag}`)),
    },
    {
      title: "Change",
      about: "The share of likeness that is lost",
      cell: (row) => meter(row.change, percent(row.change)),
    },
    { title: "Words lost", cell: (row) => words(row.words_lost) },
    { title: "Words gained", cell: (row) => words(row.words_gained) },
    { title: "Posts", number: true, cell: (row) => `${whole(row.posts_before)} → ${whole(row.posts_after)}` },
  ];
  const about = `${whole(found)} of the ${counted(tested, "hashtag")} with enough posts in both periods. The surest come first.`;
  return h(
    ".stack",
    card("Moved", { about }, table(columns, moved, "No hashtag moved.")),
    card("New", { about: `Used in ${span(after)}, and not in ${span(before)}.` }, countedTags(fresh)),
  );
}

/** One hashtag in two periods, side by side. */
export function comparison({ before, after, change }) {
  const side = ({ period, posts, words, neighbors }, label, own) =>
    h(
      "",
      h("h3", span(period), h("small", counted(posts, "post"))),
      h("p.words", words.join(", ")),
      change?.moved && own.length > 0 && h("p", h("b", label), own.slice(0, 6).join(", ")),
      tagChips(
        neighbors.map((row) => row.hashtag),
        "No neighbours.",
      ),
    );
  const verdict = !change
    ? "There are too few posts to tell whether it moved."
    : change.moved
      ? [
          h("b", "Its meaning moved. "),
          `The periods are ${percent(change.change)} less alike than shuffled dates would make them.`,
        ]
      : [h("b", "Its meaning held. "), "The periods differ about as much as shuffled dates would."];
  const sides = [
    side(before, "Since lost: ", change?.words_lost),
    side(after, "Gained: ", change?.words_gained),
  ];
  return [h("p", verdict), h(".sides", sides)];
}
