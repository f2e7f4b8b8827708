// How each kind of click looks. Every colour comes with a shape and a dash, so none has to be told by hue.

/** Path data for a mark of radius `r` around a point. */
const SHAPES = {
  circle: (x, y, r) => `M${x - r} ${y}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0z`,
  square: (x, y, r) => `M${x - r} ${y - r}h${2 * r}v${2 * r}h${-2 * r}z`,
  triangle: (x, y, r) => `M${x} ${y - 1.25 * r}l${1.25 * r} ${2 * r}h${-2.5 * r}z`,
  diamond: (x, y, r) => `M${x} ${y - 1.25 * r}L${x + 1.25 * r} ${y}L${x} ${y + 1.25 * r}L${x - 1.25 * r} ${y}z`,
  wedge: (x, y, r) => `M${x} ${y + 1.25 * r}l${1.25 * r} ${-2 * r}h${-2.5 * r}z`,
  plus: (x, y, r) => `M${x - r} ${y}h${2 * r}M${x} ${y - r}v${2 * r}`,
  cross: (x, y, r) => `M${x - r} ${y - r}l${2 * r} ${2 * r}M${x - r} ${y + r}l${2 * r} ${-2 * r}`,
  bar: (x, y, r) => `M${x} ${y - r}v${2 * r}`,
};

// The recorded dot is smaller, so that it shows inside the mark of a tracker that made the same click.
const RECORDED_LOOK = { ink: 'ink-recorded', shape: SHAPES.circle, radius: 2.5 };
const TRACKER_LOOKS = [
  { ink: 'ink-snap', shape: SHAPES.square, radius: 4, dash: '9 4' },
  { ink: 'ink-lerp', shape: SHAPES.triangle, radius: 4, dash: '2 3' },
];
const OWN_TRACKER_LOOKS = [
  { ink: 'ink-own-1', shape: SHAPES.diamond, radius: 4, dash: '10 3 2 3' },
  { ink: 'ink-own-2', shape: SHAPES.wedge, radius: 4, dash: '5 6' },
  { ink: 'ink-own-3', shape: SHAPES.plus, radius: 4, dash: '16 3' },
];

function trackerLook(index) {
  return TRACKER_LOOKS[index] ?? OWN_TRACKER_LOOKS[(index - TRACKER_LOOKS.length) % OWN_TRACKER_LOOKS.length];
}

/** Any number of marks as one element. Those on the same pixel are drawn once, which bounds the path's size. */
function marks({ ink, shape, radius }, points, scale = 1) {
  const outlines = new Set(points.map(([x, y]) => shape(Math.round(x), Math.round(y), radius * scale)));
  return svg('path', { class: `mark ${ink}`, d: [...outlines].join('') });
}

/** A small picture for a legend. Its centre is 9, 9. */
function swatch(...children) {
  return svg('svg', { class: 'swatch', viewBox: '0 0 18 18', 'aria-hidden': 'true' }, children);
}

function markSwatch(look) {
  return swatch(marks(look, [[9, 9]], 1.25));
}

function lineSwatch(kind) {
  return swatch(svg('path', { class: kind, d: 'M0 9h18' }));
}

/** Each entry is a swatch and its text. */
function legend(entries) {
  return html('ul', { class: 'legend' }, entries.filter(Boolean).map((entry) => html('li', {}, entry)));
}
