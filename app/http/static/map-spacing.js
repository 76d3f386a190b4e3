// Close neighbours share one spot. A small map has the room to push them apart, until each can be read.

/** A hashtag that a new model moves by less than this stays where it is shown. */
const STEADY = 0.15;

export function makeRoom(points, earlier) {
  const shown = new Map(earlier.map((point) => [point.hashtag, point]));
  for (const point of points) {
    const before = shown.get(point.hashtag);
    point.given = { x: point.x, y: point.y };
    if (before?.given && Math.hypot(before.given.x - point.x, before.given.y - point.y) < STEADY) {
      Object.assign(point, { x: before.x, y: before.y, given: before.given });
    }
  }
  const least = Math.min(0.55 / Math.sqrt(points.length), 0.12);
  for (let round = 0; round < 60; round++) {
    points.forEach((a, at) => {
      for (const b of points.slice(at + 1)) {
        const [dx, dy] = [a.x - b.x || 1e-4 * Math.cos(at), a.y - b.y || 1e-4 * Math.sin(at + 1)];
        const push = Math.max(0, least / Math.hypot(dx, dy) - 1) / 4;
        [a.x, a.y, b.x, b.y] = [a.x + dx * push, a.y + dy * push, b.x - dx * push, b.y - dy * push];
      }
    });
  }
  for (const axis of ["x", "y"]) {
    const places = points.map((point) => point[axis]);
    const [low, high] = [Math.min(0, ...places), Math.max(1, ...places)];
    for (const point of points) point[axis] = (point[axis] - low) / (high - low);
  }
}
