// One attack from above, with north up as on the game's maps: +x is to the right and +z is down.

const SCENE = { width: 440, height: 330, margin: 48 };
/** What is further than this from the server's box stays out of the frame, or the boxes would shrink to dots. */
const FRAMED_BLOCKS = 5;
const BOX_NAMES = ['older', 'newer'];

/** The boxes and clicks of an attack, in world coordinates. `subject` is the series whose foul is shown. */
function sceneParts({ detail }, rule, subject, trackers) {
  const { confirmed, fouls } = detail.rules[rule.index];
  const box = ([min, max]) => ({ min, max });
  // The recorded click is drawn last, on top.
  const clicks = [...trackers, RECORDED].map((series) => ({ series, at: detail.clicks[series.index] }));
  return {
    camera: detail.camera,
    rayEnd: detail.ray_end,
    confirmed: confirmed.map(box),
    held: trackers.map((series, tracker) => ({ series, ...box(detail.held[tracker]) })),
    clicks: clicks.filter(({ at }) => at),
    click: detail.clicks[subject.index],
    foul: fouls[subject.index]?.start && fouls[subject.index],
  };
}

/** Fitted to the boxes and not to the camera, three blocks off, since a deviation may be a hundredth of a block. */
function sceneView({ confirmed, held, click, foul }) {
  const newer = confirmed.at(-1);
  const start = foul?.start ?? along(newer.min, minus(newer.max, newer.min), 0.5);
  const corners = ({ min, max }) => [min, max];
  const isNear = (point) => distance(point, start) <= FRAMED_BLOCKS;
  const gap = ({ min, max }) => distance(start, start.map((value, axis) => clamp(value, min[axis], max[axis])));
  const framed = [
    // The nearer box is framed whole, however large it is.
    ...corners(bestBy(confirmed, (box) => -gap(box))),
    ...[...confirmed, ...held].map(corners).filter((ends) => ends.every(isNear)).flat(),
    ...[start, click].filter((point) => point && isNear(point)),
  ];
  const [low, high] = [Math.min, Math.max].map((pick) => [0, 1].map((axis) => pick(...framed.map((at) => at[axis]))));
  const sizes = [SCENE.width, SCENE.height];
  const scale = Math.min(...sizes.map((size, axis) => (size - 2 * SCENE.margin) / Math.max(high[axis] - low[axis], 1)));
  const centre = along(low, minus(high, low), 0.5);
  return { scale, place: (point) => point.map((at, axis) => sizes[axis] / 2 + (at - centre[axis]) * scale) };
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
  const half = text.length * 4 + 4;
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
  const names = [olderCorner, 3 - olderCorner].map((corner, box) => {
    const [x, y] = corners[box][corner];
    const place = { x: x + (corner % 2 ? -6 : 6), y: y + (corner < 2 ? 15 : -7) };
    return onStage([x, y]) && svg('text', { class: corner % 2 ? 'end' : null, ...place }, phrase(BOX_NAMES[box]));
  });
  return [
    head.is_swept && sweep.map((ends) => sceneLine('sweep', ends)),
    boxes.map((box) => sceneBox(view, box, { class: 'box confirmed' })),
    names,
  ];
}

function sceneRay(view, { camera, rayEnd }) {
  const start = view.place(camera);
  const ends = rayEnd && clipSegment(start, view.place(rayEnd), STAGE);
  return [
    ends && [sceneLine('ray', ends), arrowhead('ray', ends[1], start)],
    onStage(start) && [
      svg('circle', { class: 'camera', cx: start[0], cy: start[1], r: 5 }),
      sceneLabel('', [start[0], start[1] + 20], phrase('camera')),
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

function sceneDeviation(view, { click, foul }) {
  if (!foul) return null;
  const [start, end] = [view.place(foul.start), view.place(click)];
  const ends = clipSegment(start, end, STAGE);
  if (!ends) return null;
  return [
    sceneLine('deviation', ends),
    !onStage(end) && arrowhead('deviation', ends[1], start),
    foul.height
      ? sceneLabel('amount', [ends[1][0], ends[1][1] - 14], foul.height)
      : sceneLabel('amount', amountPlace(...ends), foul.amount),
  ];
}

function sceneScale({ scale }) {
  const step = roundStep(50 / scale);
  const length = phrase(step > 1 ? 'many_blocks' : 'one_block', { length: step });
  const base = SCENE.height - 12;
  const [east, south] = [SCENE.width - 196, SCENE.width - 92];
  const axis = (start, tip) => [sceneLine('rule', [start, tip]), arrowhead('rule', tip, start)];
  return [
    svg('path', { class: 'rule', d: `M12 ${base - 5}v5h${step * scale}v-5` }),
    svg('text', { class: 'halo scale', x: 18 + step * scale, y: base + 1 }, length),
    axis([east, base - 3], [east + 18, base - 3]),
    svg('text', { class: 'halo', x: east + 23, y: base + 1 }, phrase('east')),
    axis([south, base - 13], [south, base + 5]),
    svg('text', { class: 'halo', x: south + 9, y: base + 1 }, phrase('south')),
  ];
}

function heldStyle(series) {
  return { class: `box held ${series.ink}`, 'stroke-dasharray': series.dash };
}

/** What the view from above cannot show. */
function sceneCaveats(view, { foul, confirmed, held, clicks }) {
  const isHidden = (box) => sceneBox(view, box, {}) === null;
  const outside = [
    ...confirmed.map((box, index) => isHidden(box) && phrase('confirmed_box', { name: phrase(BOX_NAMES[index]) })),
    ...held.map((box) => isHidden(box) && phrase('tracker_box', box.series)),
    ...clicks.map(({ series, at }) => !onStage(view.place(at)) && phrase('click', series)),
  ].filter(Boolean);
  return [
    foul?.height && html('p', { class: 'caveat' }, phrase('vertical', foul)),
    outside.length > 0 && html('p', { class: 'caveat' }, phrase('too_far', { things: outside.join(', ') })),
  ];
}

function sceneFigure(fight, attack, rule, subject, withTrackers) {
  const trackers = withTrackers ? REPLAYED : [];
  const parts = sceneParts(attack, rule, subject, trackers);
  const target = unstyled(fight.target);
  const name = svg('tspan', { class: 'name' }, shortened(target, 28));
  const view = sceneView(parts);
  const picture = svg(
    'svg',
    { class: 'drawing', viewBox: `0 0 ${SCENE.width} ${SCENE.height}`, role: 'img' },
    svg('title', {}, phrase('scene', { number: attack.number, target })),
    confirmedBoxes(view, parts.confirmed),
    parts.held.map((box) => sceneBox(view, box, heldStyle(box.series))),
    sceneRay(view, parts),
    sceneDeviation(view, parts),
    parts.clicks.map(({ series, at }) => onStage(view.place(at)) && marks(series, [view.place(at)], 1.6)),
    svg('text', { class: 'halo', x: 12, y: 18 }, phraseParts('from_above', { target: name })),
    sceneScale(view),
  );
  const square = (attributes) => swatch(svg('rect', { ...attributes, x: 2, y: 2, width: 14, height: 14 }));
  const key = legend([
    [square({ class: 'box confirmed' }), phrase(head.is_swept ? 'swept_boxes' : 'server_boxes')],
    attack.detail.clicks[RECORDED.index] && [markSwatch(RECORDED), phrase('recorded_click')],
    parts.foul && [lineSwatch('deviation'), phrase('deviation')],
    parts.rayEnd && [lineSwatch('ray'), parts.foul ? phrase('ray', parts.foul) : phrase('aim')],
    ...trackers.map((series) => [
      square(heldStyle(series)),
      markSwatch(series),
      phrase(deviationOf(attack, rule, series) === 'miss' ? 'tracker_missed' : 'tracker_hit', series),
    ]),
  ]);
  return html('figure', {}, picture, key, sceneCaveats(view, parts));
}
