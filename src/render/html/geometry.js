// Geometry on the screen. Points are pairs; what they are points of is worked out in src/report/web/scene.rs.

const clamp = (value, least, most) => Math.min(Math.max(value, least), most);
const minus = (a, b) => a.map((value, axis) => value - b[axis]);
const along = (start, direction, share) => start.map((value, axis) => value + direction[axis] * share);
const distance = (a, b) => Math.hypot(...minus(a, b));

/** The ends of the part of a segment that lies in a rectangle, or null if none does. */
function clipSegment(start, end, { min, max }) {
  const direction = minus(end, start);
  let [enter, leave] = [0, 1];
  for (const axis of [0, 1]) {
    const [near, far] = [min[axis] - start[axis], max[axis] - start[axis]];
    if (direction[axis] !== 0) {
      const shares = [near / direction[axis], far / direction[axis]];
      [enter, leave] = [Math.max(enter, Math.min(...shares)), Math.min(leave, Math.max(...shares))];
    } else if (near > 0 || far < 0) {
      return null;
    }
  }
  return enter <= leave ? [along(start, direction, enter), along(start, direction, leave)] : null;
}

/** The least of 1, 2 or 5 times a power of ten that is at least `least`. */
function roundStep(least) {
  const power = 10 ** Math.floor(Math.log10(least));
  return Number(([1, 2, 5, 10].find((factor) => factor * power >= least) * power).toPrecision(1));
}

/** The multiples of `step` from `low` to `high`. */
function multiples(step, low, high) {
  const first = Math.ceil(low / step);
  const length = Math.max(Math.floor(high / step) - first + 1, 0);
  return Array.from({ length }, (_, index) => Number(((first + index) * step).toPrecision(12)));
}
