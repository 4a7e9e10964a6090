// How a place on the scrubber, from 0 to 1, stands for a time on the clock.

const [MINUTE, HOUR, DAY] = [60, 3600, 86400];
const LONGEST_SHOW = 40;
const MARKS = [
  ...[1, 2, 5, 10, 20, 30],
  ...[1, 2, 5, 10, 20, 30].map((n) => n * MINUTE),
  ...[1, 2, 3, 6, 12].map((n) => n * HOUR),
  ...[1, 2, 5, 10, 30, 100, 300, 1000, 3000, 10000].map((n) => n * DAY),
];
const multiplesOf = (step, end) => Array.from({ length: Math.floor(end / step) }, (_, n) => (n + 1) * step);

/** Real time, unless that would take too long to watch. */
export function steady(end) {
  const step = MARKS.find((mark) => end / mark <= 8) ?? end;
  return {
    end,
    show: Math.min(end, LONGEST_SHOW),
    time: (place) => place * end,
    place: (time) => time / end,
    rate: () => end,
    marks: multiplesOf(step, end),
  };
}

/** Slow while the fastest row runs, then ever faster: a logarithmic scale. */
export function accelerating(end, fastest) {
  const unit = fastest / 5;
  const growth = Math.log1p(end / unit);
  return {
    end,
    show: Math.min((end / growth) * 2, LONGEST_SHOW),
    time: (place) => (place >= 1 ? end : unit * Math.expm1(place * growth)),
    place: (time) => Math.log1p(time / unit) / growth,
    rate: (time) => (unit + time) * growth,
    marks: MARKS.filter((mark) => mark <= end),
  };
}

export function spell(seconds, { s, min, h, d }) {
  if (seconds < 59.95) return `${seconds.toFixed(1)} ${s}`;
  const [whole, minutes, hours] = [1, MINUTE, HOUR].map((unit) => Math.round(seconds / unit));
  if (whole < HOUR) return `${Math.floor(whole / 60)} ${min} ${whole % 60} ${s}`;
  if (minutes < 24 * 60) return `${Math.floor(minutes / 60)} ${h} ${minutes % 60} ${min}`;
  return `${Math.floor(hours / 24)} ${d} ${hours % 24} ${h}`;
}
