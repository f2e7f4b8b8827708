// One attack from above, with north up as on the game's maps: +x is to the right and +z is down.

const SCENE = { width: 440, height: 370, margin: 48 };
/** What is further than this from the server's box stays out of the frame, or the boxes would shrink to dots. */
const FRAMED_BLOCKS = 5;

/** The boxes and clicks of an attack, in world coordinates. `subject` is the series whose foul is shown. */
function sceneParts({ scene }, model, subject) {
  const positions = scene.positions[model];
  const clickOf = (series) => (series === RECORDED ? scene.click : scene.replays[series.tracker][1]);
  const click = clickOf(subject);
  return {
    eye: scene.eye,
    rayEnd: scene.ray && along(scene.eye, scene.ray, settings.reach),
    confirmed: positions.map((feet) => paddedBox(feet, scene.confirmed_size)),
    held: REPLAYED.map((series) => ({
      series,
      ...paddedBox(scene.replays[series.tracker][0], scene.received_size, settings.client_padding),
    })),
    clicks: [...REPLAYED, RECORDED].map((series) => ({ series, at: clickOf(series) })).filter(({ at }) => at),
    click,
    nearest: nearestPoint(click, positions, scene.confirmed_size),
  };
}

/** Fitted to the boxes and not to the eye, three blocks off, since a deviation may be a hundredth of a block. */
function sceneView({ confirmed, held, click, nearest }) {
  const corners = ({ min, max }) => [fromAbove(min), fromAbove(max)];
  const isNear = (point) => distance(point, fromAbove(nearest)) <= FRAMED_BLOCKS;
  const gap = ({ min, max }) => distance(nearest, nearest.map((value, axis) => clamp(value, min[axis], max[axis])));
  const framed = [
    // The nearer box is framed whole, however large it is.
    ...corners(bestBy(confirmed, (box) => -gap(box))),
    ...[...confirmed, ...held].map(corners).filter((ends) => ends.every(isNear)).flat(),
    ...[nearest, click].map(fromAbove).filter(isNear),
  ];
  const [low, high] = [Math.min, Math.max].map((pick) => [0, 1].map((axis) => pick(...framed.map((at) => at[axis]))));
  const sizes = [SCENE.width, SCENE.height];
  const scale = Math.min(...sizes.map((size, axis) => (size - 2 * SCENE.margin) / Math.max(high[axis] - low[axis], 1)));
  const centre = along(low, minus(high, low), 0.5);
  return { scale, place: (point) => fromAbove(point).map((at, axis) => sizes[axis] / 2 + (at - centre[axis]) * scale) };
}

/** The part of the drawing that is clear of the title and the scale. */
const STAGE = { min: [14, 30], max: [SCENE.width - 14, SCENE.height - 30] };
const onStage = (point) => point.every((value, axis) => value >= STAGE.min[axis] && value <= STAGE.max[axis]);

function sceneLine(kind, [start, end]) {
  return svg('path', { class: kind, d: `M${start}L${end}` });
}

function arrowhead(kind, tip, from) {
  const degrees = (Math.atan2(tip[1] - from[1], tip[0] - from[0]) * 180) / Math.PI;
  return svg('path', { class: kind, d: 'M-8 -4L0 0L-8 4', transform: `translate(${tip}) rotate(${degrees})` });
}

/** Text that is moved, if need be, to stay inside the drawing. */
function sceneLabel(kind, [x, y], text) {
  const half = text.length * 3.6 + 4;
  const place = { x: clamp(x, half, SCENE.width - half), y: clamp(y, STAGE.min[1] + 6, STAGE.max[1]) };
  return svg('text', { class: `middle halo ${kind}`, ...place }, text);
}

function sceneBox(view, box, attributes) {
  const [[left, upper], [right, lower]] = [view.place(box.min), view.place(box.max)];
  if (right < 0 || lower < 0 || left > SCENE.width || upper > SCENE.height) return null;
  return svg('rect', { ...attributes, x: left, y: upper, width: right - left, height: lower - upper });
}

function confirmedBoxes(view, boxes) {
  const corners = boxes.map(({ min, max }) => {
    const [[left, upper], [right, lower]] = [view.place(min), view.place(max)];
    return [[left, upper], [right, upper], [left, lower], [right, lower]];
  });
  const sweep = corners[0].map((corner, index) => clipSegment(corner, corners[1][index], STAGE)).filter(Boolean);
  // Each name goes in the corner that points away from the other box, where the two overlap least.
  const travel = minus(corners[1][0], corners[0][0]);
  const olderCorner = (travel[0] < 0 ? 1 : 0) + (travel[1] < 0 ? 2 : 0);
  const names = [['older', olderCorner], ['newer', 3 - olderCorner]].map(([text, corner], box) => {
    const [x, y] = corners[box][corner];
    const place = { x: x + (corner % 2 ? -6 : 6), y: y + (corner < 2 ? 15 : -7) };
    return onStage([x, y]) && svg('text', { class: corner % 2 ? 'end' : null, ...place }, text);
  });
  return [
    settings.boxes === 'swept' && sweep.map((ends) => sceneLine('sweep', ends)),
    boxes.map((box) => sceneBox(view, box, { class: 'box confirmed' })),
    names,
  ];
}

function sceneRay(view, { eye, rayEnd }) {
  const start = view.place(eye);
  const ends = rayEnd && clipSegment(start, view.place(rayEnd), STAGE);
  return [
    ends && [sceneLine('ray', ends), arrowhead('ray', ends[1], start)],
    onStage(start) && [
      svg('circle', { class: 'eye', cx: start[0], cy: start[1], r: 5 }),
      sceneLabel('', [start[0], start[1] + 20], 'eye'),
    ],
  ];
}

/** Beside a long line, and beyond the click of a short one: in both places it covers neither line nor mark. */
function amountPlace(start, tip) {
  const length = distance(start, tip);
  const [dx, dy] = length > 0.5 ? minus(tip, start).map((part) => part / length) : [0, -1];
  if (length < 56) return [tip[0] + dx * 34, tip[1] + dy * 19 + 5];
  const [x, y] = along(start, [dx, dy], length / 2);
  return [x - dy * 32, y + dx * 14 + 5];
}

function sceneDeviation(view, { click, nearest }, deviation) {
  const [start, end] = [view.place(nearest), view.place(click)];
  const ends = clipSegment(start, end, STAGE);
  if (!ends) return null;
  return [
    sceneLine('deviation', ends),
    !onStage(end) && arrowhead('deviation', ends[1], start),
    sceneLabel('amount', amountPlace(...ends), blocks(deviation)),
  ];
}

function sceneScale({ scale }) {
  const step = roundStep(50 / scale);
  const base = SCENE.height - 12;
  const [east, south] = [SCENE.width - 196, SCENE.width - 92];
  const axis = (start, tip) => [sceneLine('rule', [start, tip]), arrowhead('rule', tip, start)];
  return [
    svg('path', { class: 'rule', d: `M12 ${base - 5}v5h${step * scale}v-5` }),
    svg('text', { class: 'halo scale', x: 18 + step * scale, y: base + 1 }, `${step} block${step > 1 ? 's' : ''}`),
    axis([east, base - 3], [east + 18, base - 3]),
    svg('text', { class: 'halo', x: east + 23, y: base + 1 }, '+x (east)'),
    axis([south, base - 13], [south, base + 5]),
    svg('text', { class: 'halo', x: south + 9, y: base + 1 }, '+z (south)'),
  ];
}

function heldStyle(series) {
  return { class: `box held ${series.ink}`, 'stroke-dasharray': series.dash };
}

/** What the view from above cannot show. */
function sceneCaveats(view, { click, nearest, confirmed, held, clicks }) {
  const [dx, dy, dz] = minus(click, nearest);
  const isHidden = (box) => sceneBox(view, box, {}) === null;
  const outside = [
    ...confirmed.map((box, index) => isHidden(box) && `the ${index === 0 ? 'older' : 'newer'} confirmed box`),
    ...held.map((box) => isHidden(box) && ['the ', foreign(box.series.name), ' box']),
    ...clicks.map(({ series, at }) => !onStage(view.place(at)) && ['the ', foreign(series.name), ' click']),
  ].filter(Boolean);
  return [
    Math.abs(dy) > Math.hypot(dx, dz) &&
      html(
        'p',
        { class: 'caveat' },
        'This deviation is mostly vertical, which a view from above cannot show: ',
        `the click is ${blocks(Math.abs(dy))} blocks ${dy > 0 ? 'above' : 'below'} the box.`,
      ),
    outside.length > 0 && html('p', { class: 'caveat' }, 'Too far away to draw: ', joined(outside, ', '), '.'),
  ];
}

function sceneFigure(fight, attack, model, subject) {
  const parts = sceneParts(attack, model, subject);
  const view = sceneView(parts);
  const picture = svg(
    'svg',
    { class: 'drawing', viewBox: `0 0 ${SCENE.width} ${SCENE.height}`, role: 'img' },
    svg('title', {}, `Attack ${attack.attack} on ${printable(fight.target)}, from above`),
    confirmedBoxes(view, parts.confirmed),
    parts.held.map((box) => sceneBox(view, box, heldStyle(box.series))),
    sceneRay(view, parts),
    sceneDeviation(view, parts, deviationOf(attack, model, subject)),
    parts.clicks.map(({ series, at }) => onStage(view.place(at)) && marks(series, [view.place(at)], 1.6)),
    svg(
      'text',
      { class: 'halo', x: 12, y: 18 },
      svg('tspan', { class: 'name' }, shortened(printable(fight.target), 28)),
      ' from above',
    ),
    sceneScale(view),
  );
  const square = (attributes) => swatch(svg('rect', { ...attributes, x: 2, y: 2, width: 14, height: 14 }));
  const key = legend([
    [square({ class: 'box confirmed' }), `the server’s two boxes${settings.boxes === 'swept' ? ', swept' : ''}`],
    attack.scene.click && [markSwatch(RECORDED), 'recorded click'],
    [lineSwatch('deviation'), 'deviation from the server’s box'],
    parts.rayEnd && [lineSwatch('ray'), `ray (eye ${distance(parts.eye, parts.nearest).toFixed(1)} blocks away)`],
    ...REPLAYED.map((series) => [
      square(heldStyle(series)),
      markSwatch(series),
      foreign(series.name),
      deviationOf(attack, model, series) === 'miss' ? ' box (missed)' : ' box and click',
    ]),
  ]);
  return html('figure', {}, picture, key, sceneCaveats(view, parts));
}
