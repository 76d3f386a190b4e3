// The search box: completes hashtags, and hands anything else to the search page.

import { get } from "./api.js";
import { fill, h } from "./dom.js";
import { counted } from "./format.js";
import { href } from "./links.js";

const bare = (typed) => typed.replace(/^[#＃]+/, "");

export function attachSearch(form) {
  const input = form.querySelector("input");
  const list = form.querySelector("ul");
  let options = [];
  let active = -1;
  let request;

  function show(found) {
    options = found;
    const item = ({ label, remark, target }, at) =>
      h(
        "li",
        { role: "option", id: `option-${at}`, onclick: () => go(target) },
        h("bdi", label),
        h("small", remark),
      );
    fill(list, options.map(item));
    list.hidden = !options.length;
    input.setAttribute("aria-expanded", !list.hidden);
    activate(-1);
  }

  function activate(at) {
    active = at;
    [...list.children].forEach((item, place) => item.setAttribute("aria-selected", place === at));
    if (at < 0) input.removeAttribute("aria-activedescendant");
    else input.setAttribute("aria-activedescendant", `option-${at}`);
  }

  function close() {
    request?.abort();
    show([]);
  }

  function go(target) {
    input.value = "";
    input.blur();
    location.hash = target;
  }

  async function complete() {
    request?.abort();
    activate(-1);
    const { signal } = (request = new AbortController());
    const typed = input.value.trim();
    const found = await get("v1/hashtags", { prefix: bare(typed), k: 8 }, signal).catch(() => []);
    if (signal.aborted) return;
    const tags = found.map(({ hashtag, posts }) => ({
      label: `#${hashtag}`,
      remark: counted(posts, "post"),
      target: href("hashtag", hashtag),
    }));
    const text = { label: `Search for “${typed}”`, remark: "hashtags and posts", target: searchFor(typed) };
    show(typed ? [...tags, text] : tags);
  }

  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    const typed = input.value.trim();
    if (active >= 0) go(options[active].target);
    else if (bare(typed)) go(await destination(typed));
  });
  input.addEventListener("input", complete);
  input.addEventListener("focus", complete);
  input.addEventListener("blur", close);
  list.addEventListener("mousedown", (event) => event.preventDefault()); // or the list would close first
  input.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.key === "Escape") close();
    if (!step || !options.length) return;
    event.preventDefault();
    activate(active < 0 && step < 0 ? options.length - 1 : (active + step + options.length) % options.length);
  });
  document.addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.ctrlKey || event.metaKey || event.target.matches("input, textarea"))
      return;
    event.preventDefault();
    input.focus();
  });
}

const searchFor = (typed) => href("search", null, { q: typed });

/** A hashtag's page for `#word`, or for a word that is a hashtag; otherwise the search. */
async function destination(typed) {
  if (/\s/.test(typed)) return searchFor(typed);
  const name = bare(typed).normalize("NFKC").toLowerCase();
  const found =
    name === typed.toLowerCase() && (await get("v1/hashtags", { prefix: name, k: 50 }).catch(() => []));
  return !found || found.some(({ hashtag }) => hashtag === name) ? href("hashtag", name) : searchFor(typed);
}
