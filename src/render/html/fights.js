// The list of fights, and the one that is open. Only one is ever open, which bounds the page's size.

const FIGHTS_PER_PAGE = 10;
/** Each order's score, by the name of its phrase. The highest comes first. */
const FIGHT_ORDERS = {
  in_order: (fight) => -fight.number,
  by_unexplained: (fight) => fight.unexplained,
  by_fouls: (fight) => fight.fouls,
};

/** With one fight, the summary has just said what is counted apart, so `showsApart` is false. */
function fightPanel(showsApart) {
  const element = html('section', { class: 'card', id: 'fight' });
  let view = null;
  // Once the reader has picked a rule, it holds for the other fights too.
  let pickedRule = null;
  addEventListener('resize', () => view?.fit());

  function open(fight) {
    const detail = fight.readDetail();
    const body = html('div');
    const showRule = (rule) => {
      view = foulsView(fight, detail, rule);
      replaceContent(body, view.content);
      view.fit();
    };
    const first = pickedRule ?? RULES[detail.first_rule];
    const options = RULES.map((rule) => ({ value: rule, label: rule.title }));
    const rules = segmented(phrase('rule'), options, first, (rule) => {
      pickedRule = rule;
      showRule(rule);
    });
    const title = html('div', {}, html('h3', {}, styled(detail.title)), note(styled(detail.facts)));
    replaceContent(element, html('header', {}, title, rules), showsApart && countedApart(detail.apart), body);
    showRule(first);
  }
  return { element, open };
}

function fightList(fights, first, onChoose) {
  let chosen = first;
  const table = chooser({
    label: phrase('fight_list'),
    columns: head.fight_columns,
    cellsOf: (fight) => fight.cells,
    pageSize: FIGHTS_PER_PAGE,
    onChoose(fight) {
      chosen = fight;
      onChoose(fight);
    },
  });
  const prompt = phrase('search');
  const search = html('input', { type: 'search', placeholder: prompt, 'aria-label': prompt, oninput: update });
  const orders = Object.keys(FIGHT_ORDERS).map((value) => html('option', { value }, phrase(value)));
  const order = html('select', { 'aria-label': phrase('order'), onchange: update }, orders);
  const empty = html('p', { class: 'empty', hidden: true }, phrase('no_such_name'));

  function update() {
    const [wanted, score] = [search.value.toLowerCase(), FIGHT_ORDERS[order.value]];
    const names = (fight) => unstyled([fight.attacker, '\n', fight.target]).toLowerCase();
    const rows = fights.filter((fight) => names(fight).includes(wanted));
    rows.sort((a, b) => score(b) - score(a));
    empty.hidden = rows.length > 0;
    // A new order is asked for in order to see its top, wherever the open fight now is.
    table.show(rows, chosen, 0);
  }

  table.show(fights, first);
  const controls = fights.length > FIGHTS_PER_PAGE && html('div', { class: 'controls' }, search, order);
  const header = html('header', {}, html('h2', {}, phrase('fights')), controls);
  return html('section', { class: 'card', id: 'fights' }, header, table.element, empty);
}

/** Adds the fights to a parent that is on the page, since the chart has to measure itself. */
function appendFights(parent, fights) {
  const panel = fightPanel(fights.length > 1);
  const hasUnexplained = fights.some((fight) => fight.unexplained > 0);
  const first = bestBy(fights, hasUnexplained ? FIGHT_ORDERS.by_unexplained : FIGHT_ORDERS.by_fouls);
  fill(parent, {}, [fights.length > 1 && fightList(fights, first, panel.open), panel.element]);
  panel.open(first);
}
