// Numbers and times for people. Times are UTC, as in the store.

const WHOLE = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const SHORT = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });
const PERCENT = new Intl.NumberFormat("en", { style: "percent", maximumSignificantDigits: 2 });
const RELATIVE = new Intl.RelativeTimeFormat("en");

const DAY = { day: "numeric", month: "short", year: "numeric" };
const PRECISIONS = {
  hour: { ...DAY, hour: "2-digit", minute: "2-digit" },
  day: DAY,
  week: DAY,
  month: { month: "short", year: "numeric" },
  year: { year: "numeric" },
};

export const whole = (number) => WHOLE.format(number);
export const short = (number) => SHORT.format(number);
export const percent = (share) => PERCENT.format(share);
export const counted = (number, noun) => `${whole(number)} ${noun}${number === 1 ? "" : "s"}`;

export function date(time, precision = "day") {
  return new Date(time).toLocaleString("en-GB", { ...PRECISIONS[precision], timeZone: "UTC" });
}

/** A period as the API names it, such as 2020-03-08T14:00..2020-06-01T09:00, in words. */
export function span(period) {
  const ends = period.split("..");
  const times = ends.map((end) => (end.length >= 10 ? new Date(end.includes("T") ? `${end}Z` : end) : NaN));
  if (times.some(isNaN)) return ends.map((end, at) => end || (at ? "now" : "the start")).join(" to ");
  const hourly = period.includes("T") && times.at(-1) - times[0] < 4 * 864e5;
  return times.map((time) => date(time, hourly ? "hour" : "day")).join(" to ");
}

export function ago(time) {
  if (!time) return "never";
  const seconds = Math.max(0, (Date.now() - new Date(time)) / 1000);
  const units = [
    ["day", 86400],
    ["hour", 3600],
    ["minute", 60],
    ["second", 1],
  ];
  const [unit, length] = units.find(([, length]) => seconds >= 2 * length) ?? [];
  return unit ? RELATIVE.format(-Math.floor(seconds / length), unit) : "just now";
}

export const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1);
