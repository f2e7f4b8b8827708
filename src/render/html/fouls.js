// A fight under one rule: its chart, its foul table, and the chosen foul.

// On a narrow screen the drawing is under the table, and has to stay in sight while a foul is chosen.
const FOULS_PER_PAGE = matchMedia('(max-width: 900px)').matches ? 6 : 15;

function foulDetail(fight, attack, rule, series) {
  const { detail, status } = attack;
  const foul = detail.rules[rule.index].fouls[series.index];
  return [
    html('h4', {}, phrase(series === RECORDED ? 'recorded_foul' : 'replayed_foul', { ...foul, name: series.name })),
    note(phrase('attack', detail)),
    sceneFigure(fight, attack, rule, series),
    foul.cause && html('p', {}, styled(head.causes[foul.cause])),
    status && note(head.statuses[status]),
    detail.estimated && note(phrase('estimated')),
  ];
}

function foulsView(fight, { attacks, lists: listsByRule }, rule) {
  const lists = listsByRule[rule.index].map((list) => ({ ...list, rows: list.rows.map((index) => attacks[index]) }));
  let shown = lists.find((list) => list.is_urgent) ?? lists[0];
  const detail = html('div', { class: 'scene' });
  const empty = html('p', { class: 'empty' });
  const table = chooser({
    label: phrase('fouls'),
    columns: head.foul_columns,
    cellsOf: (attack) => attack.detail.rules[rule.index].cells,
    pageSize: FOULS_PER_PAGE,
    onChoose: choose,
  });
  const help = note(phrase('help', { ack: head.ack }));
  const body = html('div', { class: 'columns fouls' }, html('div', {}, table.element, help), detail);
  const chart = deviationChart(attacks, rule, (gap) => {
    if (shown.rows.length > 0) reveal(bestBy(shown.rows, (attack) => -gap(attack)));
  });

  function choose(attack) {
    chart.choose(attack);
    replaceContent(detail, attack && foulDetail(fight, attack, rule, SERIES[shown.series]));
  }

  function reveal(attack) {
    table.show(shown.rows, attack);
    choose(attack);
  }

  function showList(list) {
    shown = list;
    body.hidden = list.rows.length === 0;
    empty.hidden = !body.hidden;
    replaceContent(empty, list.empty);
    reveal(list.rows[0] ?? null);
  }

  showList(shown);
  const options = lists.map((list) => ({ value: list, label: styled(list.label) }));
  const tabs = segmented(phrase('lists'), options, shown, showList);
  return { content: [chart.element, tabs, empty, body], fit: chart.fit };
}
