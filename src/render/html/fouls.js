// A fight under one server model: its chart, its foul table, and the chosen foul.

// On a narrow screen the drawing is under the table, and has to stay in sight while a foul is chosen.
const FOULS_PER_PAGE = matchMedia('(max-width: 900px)').matches ? 6 : 15;

function foulColumns(model) {
  const recorded = (attack) => attack.measured.models[model].recorded;
  const figure = (title, hint, cell) => ({ title, hint, numeric: true, cell });
  const report = (attack) => {
    const foul = foulOf(attack, model);
    if (foul) return `foul ${foul.number}`;
    return recorded(attack) ? 'passed' : 'no click';
  };
  const replay = (series) => (attack) => {
    const deviation = deviationOf(attack, model, series);
    const text = typeof deviation === 'number' ? blocks(deviation) : (deviation ?? UNKNOWN);
    return html('span', { class: !isFoul(attack, model, series) && 'faint' }, text);
  };
  const cause = (attack) => {
    const foul = foulOf(attack, model);
    return [foul ? causeLabel(foul.cause) : UNKNOWN, attack.status === 'size-assumed' && ' (size-assumed)'];
  };
  return [
    { title: 'Report', cell: report },
    figure('Deviation H', 'The horizontal part of the recorded deviation, in blocks', (attack) =>
      recorded(attack) ? blocks(recorded(attack)[1]) : UNKNOWN,
    ),
    figure('ack', ackMeaning(), (attack) => `${attack.measured.ack.toFixed(0)} ms`),
    figure('CPS', 'Clicks in the second that ends with this attack', (attack) => attack.cps),
    ...REPLAYED.map((series) => figure(foreign(series.name), 'This tracker’s deviation, in blocks', replay(series))),
    figure('ticks', 'The recorded deviation in ticks of target movement', (attack) =>
      recorded(attack)?.[2]?.toFixed(1) ?? UNKNOWN,
    ),
    { title: 'Cause', cell: cause },
  ];
}

function ackMeaning() {
  return settings.ack === 'round-trip' ? 'the round trip' : 'the time since the newest position was confirmed';
}

/** The lists that the table can show: the recorded fouls, the unexplained ones among them, and each tracker's. */
function foulLists({ counts }, attacks, model) {
  const list = (series, title, count, rows) => {
    // These are listed, but are in no count.
    const assumed = rows.filter((attack) => attack.status === 'size-assumed').length;
    const apart = assumed > 0 && html('span', { class: 'range' }, ` + ${integer(assumed)} size-assumed`);
    return { series, rows, label: [title, ' ', html('b', {}, count), apart] };
  };
  const [recorded, ...replayed] = SERIES.map((series) => {
    const rows = attacks.filter((attack) => isFoul(attack, model, series));
    return list(series, foreign(series.name), foulCount(counts, model, series), rows);
  });
  const rows = recorded.rows.filter((attack) => foulOf(attack, model).cause === 'unexplained');
  const unexplained = rows.length > 0 ? list(RECORDED, 'unexplained', integer(rows.length), rows) : null;
  return { lists: [recorded, unexplained, ...replayed].filter(Boolean), first: unexplained ?? recorded };
}

function foulDetail(fight, attack, model, series) {
  const foul = series === RECORDED && foulOf(attack, model);
  const title = foul ? `Foul ${foul.number}` : ['Replayed by ', foreign(series.name)];
  return [
    html('h4', {}, title, `: ${blocks(deviationOf(attack, model, series))} blocks outside`),
    note(`Attack ${attack.attack}, frame ${attack.frame}, ${attack.t.toFixed(2)} s into the fight`),
    sceneFigure(fight, attack, model, series),
    foul && html('p', {}, causeLabel(foul.cause), `: ${meanings[foul.cause]}.`),
    attack.status !== 'judged' && note(`${attack.status}: ${meanings[attack.status]}.`),
    attack.measured.estimated && note('The trackers’ boxes rest on estimated arrival times.'),
  ];
}

function noFouls({ counts }, model, series) {
  if ((series === RECORDED ? counts.judged : counts.replayed) === 0) {
    return `No attack in this fight could be ${series === RECORDED ? 'judged' : 'replayed'}, so it is no evidence.`;
  }
  const under = `under ${MODELS[model].title}.`;
  if (series === RECORDED) return `No judged attack in this fight is a foul ${under}`;
  return [foreign(series.name), ` would have drawn no foul in this fight ${under}`];
}

function foulsView(fight, attacks, model) {
  const { lists, first } = foulLists(fight, attacks, model);
  let shown = first;
  const detail = html('div', { class: 'scene' });
  const empty = html('p', { class: 'empty' });
  const table = chooser({ label: 'Fouls', columns: foulColumns(model), pageSize: FOULS_PER_PAGE, onChoose: choose });
  const help = note(
    'Choose a foul with a click or the arrow keys. Deviations are in blocks, and H is the horizontal part. ',
    `ack is ${ackMeaning()}; ticks is the deviation in ticks of target movement.`,
  );
  const body = html('div', { class: 'columns fouls' }, html('div', {}, table.element, help), detail);
  const chart = deviationChart(attacks, model, (gap) => {
    if (shown.rows.length > 0) reveal(bestBy(shown.rows, (attack) => -gap(attack)));
  });

  function choose(attack) {
    chart.choose(attack);
    replaceContent(detail, attack && foulDetail(fight, attack, model, shown.series));
  }

  function reveal(attack) {
    table.show(shown.rows, attack);
    choose(attack);
  }

  function showList(list) {
    shown = list;
    body.hidden = list.rows.length === 0;
    empty.hidden = !body.hidden;
    replaceContent(empty, body.hidden && noFouls(fight, model, list.series));
    reveal(list.rows[0] ?? null);
  }

  showList(first);
  const tabs = segmented('List the fouls', lists.map((list) => ({ value: list, label: list.label })), first, showList);
  return { content: [chart.element, tabs, empty, body], fit: chart.fit };
}
