// One fight: the chosen attack, the chart, and the table of attacks.

/** On a narrow screen the attack is above the table, and out of sight while a row is chosen. */
const NARROW = matchMedia('(max-width: 900px)');
const ATTACKS_PER_PAGE = NARROW.matches ? 8 : 12;

function fightView(fight) {
  const { attacks, ...detail } = fight.readDetail();
  const withAttacks = (list) => ({ ...list, rows: list.rows.map((index) => attacks[index]) });
  const listsByRule = detail.lists.map((lists) => lists.map(withAttacks));
  let [attack, rule, list, chart] = [];

  const placeWith = (change) => ({ fight: fight.number, attack: attack.number, rule: rule.name, list: list.key, ...change });
  const placeOf = (row) => placeWith({ attack: row.number });
  const table = sortableTable({
    label: phrase('attacks'),
    columns: head.attack_columns,
    cellsOf: (row) => row.cells[rule.index],
    placeOf,
    isChooser: true,
    pageSize: ATTACKS_PER_PAGE,
  });
  const panel = attackPanel(fight, (step) => go(placeOf(table.neighbour(step)), { isStep: true }));
  // The attack stays when the rule changes, and the list gives way if it no longer has it.
  const rules = segmented(phrase('rule'), ({ name }) => go(placeWith({ rule: name })));
  const lists = segmented(phrase('lists'), ({ key, rows }) => {
    go(placeWith({ list: key, attack: (rows.includes(attack) ? attack : (rows[0] ?? attack)).number }));
  });
  const chartHolder = html('div');
  const empty = html('p', { class: 'empty' });

  function onPick(picked, series) {
    const own = listsByRule[rule.index].find((other) => other.series === series.index && other.rows.includes(picked));
    const stays = list.series === series.index && list.rows.includes(picked);
    go(placeWith({ attack: picked.number, list: stays ? list.key : own?.key }));
  }

  /** Returns the attack that is now shown, or nothing if the page does not hold the one that `place` names. */
  function show(place) {
    const wanted = attacks.find(({ number }) => number === Number(place.attack ?? fight.worst.attack));
    if (!wanted) return null;
    const lastRule = rule;
    attack = wanted;
    rule = RULES.find(({ name }) => name === (place.rule ?? fight.worst.rule)) ?? RULES[0];
    const choices = listsByRule[rule.index];
    const hasAttack = ({ rows }) => rows.includes(attack);
    list =
      choices.find((choice) => choice.key === place.list && (hasAttack(choice) || choice.empty)) ??
      choices.find((choice) => choice.series === RECORDED.index && hasAttack(choice));

    rules.show(RULES.map((value) => ({ value, label: value.title, hint: value.meaning })), rule);
    lists.show(choices.map((value) => ({ value, label: styled(value.label) })), list);
    table.show(list.rows, attack);
    [table.element.hidden, empty.hidden] = [Boolean(list.empty), !list.empty];
    replaceContent(empty, list.empty);
    panel.show(attack, rule, SERIES[list.series], [table.neighbour(-1), table.neighbour(1)]);
    // A chart of only the worst hits would pass for the whole fight.
    if (rule !== lastRule && !detail.excerpt) {
      chart = deviationChart(attacks, rule, onPick);
      replaceContent(chartHolder, chart.element);
    }
    chart?.choose(attack);
    return attack;
  }

  function revealAttack(event) {
    if (NARROW.matches && event.target.closest('tbody, .plot')) panel.element.scrollIntoView();
  }

  const hints = head.attack_columns.filter(({ hint }) => hint).map(({ title, hint }) => [title, hint]);
  const element = card(
    'fight',
    html('header', {}, html('h2', {}, styled(detail.title)), RULES.length > 1 && rules.element),
    html(
      'div',
      { class: 'fight' },
      panel.element,
      html(
        'div',
        { id: 'attacks', onclick: revealAttack },
        detail.excerpt && html('p', { class: 'caveat excerpt' }, styled(detail.excerpt)),
        chartHolder,
        lists.element,
        empty,
        table.element,
        note(phrase('help')),
        folded('columns', phrase('columns'), definitions(hints)),
      ),
    ),
    countedApart(detail.apart),
    note(styled(detail.facts)),
  );
  return { element, show, fit: () => chart?.fit() };
}
