// A fight's deviations over time. Each series is one path, so the number of elements does not grow with the fight.

const CHART = { left: 96, right: 14, top: 22, plot: 120, laneGap: 10, lane: 16, axis: 36 };
/** The axis is linear below this and logarithmic above, so zero, the threshold and a whole block all fit. */
const KNEE = 0.002;
/** A fight with more attacks than this can be zoomed to this many. */
const ZOOMED_ATTACKS = 200;

/** The rows under the plot, for the attacks that have no deviation to show or are counted apart. */
function chartLanes(attacks, rule) {
  const grey = { ink: 'ink-apart', shape: SHAPES.bar, radius: 5 };
  const isSizeAssumed = (attack) => attack.status && !attack.unverifiable;
  const lanes = [
    ...REPLAYED.map((series) => ({
      series,
      title: phrase('miss_lane', { name: shortened(series.name, 7) }),
      look: { ...series, shape: SHAPES.cross, radius: 3 },
      has: (attack) => deviationOf(attack, rule, series) === 'miss',
    })),
    { series: RECORDED, title: phrase('unverifiable_lane'), look: grey, has: (attack) => attack.unverifiable },
    { series: RECORDED, title: phrase('size_assumed_lane'), look: grey, has: isSizeAssumed },
  ];
  return lanes.map((lane) => ({ ...lane, attacks: attacks.filter(lane.has) })).filter((lane) => lane.attacks.length);
}

function chartScales(attacks, rule, width) {
  let largest = Math.max(1, 2 * rule.threshold);
  let [start, end] = [Infinity, -Infinity];
  for (const attack of attacks) {
    // A capture's clock can step back, so the first attack need not be the earliest.
    [start, end] = [Math.min(start, attack.t), Math.max(end, attack.t)];
    for (const series of SERIES) largest = Math.max(largest, Number(deviationOf(attack, rule, series)) || 0);
  }
  end = Math.max(end, start + 1);
  const inset = 10;
  const span = width - CHART.left - CHART.right - 2 * inset;
  const x = (time) => CHART.left + inset + (span * (time - start)) / (end - start);
  const y = (value) => CHART.top + CHART.plot * (1 - Math.log1p(value / KNEE) / Math.log1p((1.3 * largest) / KNEE));

  // A power of ten gets a line if its label has room beside those of zero and the threshold.
  const levels = [0, rule.threshold];
  for (let power = -3; 10 ** power <= largest; power += 1) {
    const level = Number(`1e${power}`);
    if (levels.every((other) => Math.abs(y(other) - y(level)) > 14)) levels.push(level);
  }
  return { x, y, levels, times: multiples(roundStep(((end - start) * 70) / span), start, end) };
}

function chartAxes({ x, y, levels, times }, rule, width, bottom) {
  const right = width - CHART.right;
  const label = (level) => (level < 1e5 ? String(level) : level.toExponential(0));
  const foulHeight = y(rule.threshold) - CHART.top;
  return [
    svg('rect', { class: 'foul-zone', x: CHART.left, y: CHART.top, width: right - CHART.left, height: foulHeight }),
    levels.map((level) => {
      const kind = level === rule.threshold ? 'threshold' : 'grid';
      return [
        svg('path', { class: kind, d: `M${CHART.left} ${y(level)}H${right}` }),
        svg('text', { class: 'end', x: CHART.left - 8, y: y(level) + 4 }, label(level)),
      ];
    }),
    times.map((time) => [
      svg('path', { class: 'grid', d: `M${x(time)} ${CHART.top}V${bottom}` }),
      svg('text', { class: 'middle', x: x(time), y: bottom + 15 }, time),
    ]),
    svg('text', { x: 0, y: 12 }, phrase('deviation_axis', {}, rule)),
    svg('text', { class: 'end', x: right, y: bottom + 32 }, phrase('time_axis')),
  ];
}

/** Returns the picture, the function that places a time on it, and every dot with what it shows. */
function drawChart(attacks, rule, width) {
  const scales = chartScales(attacks, rule, width);
  const { x, y } = scales;
  const lanes = chartLanes(attacks, rule);
  const laneTop = CHART.top + CHART.plot + CHART.laneGap;
  const bottom = laneTop + lanes.length * CHART.lane;
  const markScale = attacks.length > width / 2 ? 0.5 : 1;

  const dots = [];
  const plotted = (members, series, heightOf) =>
    members.map((attack) => {
      const at = [x(attack.t), heightOf(attack)];
      dots.push({ attack, series, at });
      return at;
    });
  const seriesMarks = (series) => {
    const measured = attacks.filter((attack) => typeof deviationOf(attack, rule, series) === 'number');
    return marks(series, plotted(measured, series, (attack) => y(deviationOf(attack, rule, series))), markScale);
  };
  const laneMarks = (lane, index) => {
    const middle = laneTop + (index + 0.5) * CHART.lane;
    const title = svg('text', { class: 'end', x: CHART.left - 8, y: middle + 4 }, lane.title);
    return svg('g', { class: 'lane' }, title, marks(lane.look, plotted(lane.attacks, lane.series, () => middle)));
  };
  const cursor = svg('rect', { class: 'cursor', y: CHART.top, width: 12, height: bottom - CHART.top, rx: 3 });
  const description = phrase('chart', { rule: rule.title });
  const picture = svg(
    'svg',
    { viewBox: `0 0 ${width} ${bottom + CHART.axis}`, role: 'img', 'aria-label': description },
    chartAxes(scales, rule, width, bottom),
    cursor,
    [...REPLAYED, RECORDED].map(seriesMarks),
    lanes.map(laneMarks),
  );
  // Of dots in one place, the one that is drawn on top comes first.
  return { picture, cursor, x, dots: dots.reverse() };
}

/** The chart, its legend and its zoom. A click on it calls `onPick` with the nearest dot's attack and series. */
function deviationChart(attacks, rule, onPick) {
  let chosen = null;
  let drawn = null;
  let width = 0;
  const holder = html('div', { class: 'plot', onclick: pick });
  const zoom = html('input', { type: 'checkbox', onchange: draw });

  function visibleAttacks() {
    if (!zoom.checked) return attacks;
    const start = clamp(attacks.indexOf(chosen) - ZOOMED_ATTACKS / 2, 0, attacks.length - ZOOMED_ATTACKS);
    return attacks.slice(start, start + ZOOMED_ATTACKS);
  }

  function draw() {
    if (width === 0) return;
    drawn = drawChart(visibleAttacks(), rule, width);
    replaceContent(holder, drawn.picture);
    moveCursor();
  }

  function moveCursor() {
    drawn?.cursor.setAttribute('visibility', chosen ? 'visible' : 'hidden');
    if (chosen) drawn?.cursor.setAttribute('x', drawn.x(chosen.t) - 6);
  }

  function pick(event) {
    const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(drawn.picture.getScreenCTM().inverse());
    const dot = bestBy(drawn.dots, ({ at }) => -distance(at.map(Math.round), [x, y]));
    if (dot) onPick(dot.attack, dot.series);
  }

  const zoomLabel = attacks.length > ZOOMED_ATTACKS && html('label', {}, zoom, ' ', phrase('zoom'));
  const key = legend([
    ...SERIES.map((series) => [markSwatch(series), series.name]),
    [lineSwatch('threshold'), phrase('threshold', rule, rule)],
    zoomLabel,
  ]);
  return {
    element: html('figure', { class: 'chart' }, holder, key),
    /** Draws at the width that the chart has on the page, so that its text keeps its size on any screen. */
    fit() {
      if (holder.clientWidth === width) return;
      width = holder.clientWidth;
      draw();
    },
    choose(attack) {
      chosen = attack;
      if (zoom.checked) draw();
      else moveCursor();
    },
  };
}
