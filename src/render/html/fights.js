// The list of fights, and the one that is open. Only one is ever open, which bounds the page's size.

const FIGHTS_PER_PAGE = 10;
const ACK_SOURCES = { raknet: 'RakNet ACKs', sctp: 'SCTP SACKs', echo: 'probe echoes' };
/** Each order's score; the highest comes first. */
const FIGHT_ORDERS = {
  'in capture order': (fight) => -fight.fight,
  'most unexplained first': (fight) => unexplainedFouls(fight.counts),
  'most fouls first': (fight) => recordedFouls(fight.counts),
};

function opponents(fight) {
  return [foreign(fight.attacker), ' → ', foreign(fight.target)];
}

function fightColumns() {
  const count = (title, cell) => ({ title, numeric: true, cell: ({ counts }) => cell(counts) });
  return [
    { title: 'Fight', cell: (fight) => `Fight ${fight.fight}` },
    { title: 'Attacker → target', cell: opponents },
    { title: 'Fits', cell: (fight) => fight.client_fit },
    count('attacks', (counts) => integer(counts.attacks)),
    count('judged', (counts) => integer(counts.judged)),
    ...shownModels.flatMap((model) => [
      count(`${model} fouls`, (counts) => foulCount(counts, model, RECORDED)),
      count('unexplained', (counts) => unexplainedCount(counts.judged, unexplainedFouls(counts, [model]))),
    ]),
  ];
}

/** What a reader should see first: whatever has most unexplained fouls, or failing that, most fouls. */
function mostTelling(items, unexplained, fouls) {
  return bestBy(items, items.some((item) => unexplained(item) > 0) ? unexplained : fouls);
}

function fightFacts(fight) {
  const clock = (time) => time.slice(11, 19);
  return note(
    foreign(fight.capture),
    `, session ${fight.session} · ${fight.start.slice(0, 10)} ${clock(fight.start)}–${clock(fight.end)} UTC`,
    ` · ${fight.game}, confirmed by ${ACK_SOURCES[fight.ack_source]} · client fits: ${fight.client_fit}`,
  );
}

function fightPanel() {
  const element = html('section', { class: 'card', id: 'fight' });
  let view = null;
  // Once the reader has picked a model, it holds for the other fights too.
  let pickedModel = null;
  addEventListener('resize', () => view?.fit());

  function open(fight) {
    const { counts } = fight;
    const attacks = fight.readAttacks();
    const body = html('div');
    const showModel = (model) => {
      view = foulsView(fight, attacks, model);
      replaceContent(body, view.content);
      view.fit();
    };
    const first =
      pickedModel ??
      mostTelling(shownModels, (model) => unexplainedFouls(counts, [model]), (model) => recordedFouls(counts, [model]));
    const options = shownModels.map((model) => ({ value: model, label: MODELS[model].title }));
    const models = segmented('Server model', options, first, (model) => {
      pickedModel = model;
      showModel(model);
    });
    const title = html('div', {}, html('h3', {}, `Fight ${fight.fight}: `, opponents(fight)), fightFacts(fight));
    // With one fight, the summary has just said what is counted apart.
    replaceContent(element, html('header', {}, title, models), summary.fights > 1 && countedApart(counts), body);
    showModel(first);
  }
  return { element, open };
}

function fightList(fights, first, onChoose) {
  let chosen = first;
  const table = chooser({
    label: 'Fights',
    columns: fightColumns(),
    pageSize: FIGHTS_PER_PAGE,
    onChoose(fight) {
      chosen = fight;
      onChoose(fight);
    },
  });
  const search = html('input', { type: 'search', placeholder: 'Name', 'aria-label': 'Name', oninput: update });
  const orders = Object.keys(FIGHT_ORDERS).map((title) => html('option', {}, title));
  const order = html('select', { 'aria-label': 'Order', onchange: update }, orders);
  const empty = html('p', { class: 'empty', hidden: true }, 'No fight has that name in it.');

  function update() {
    const [wanted, score] = [search.value.toLowerCase(), FIGHT_ORDERS[order.value]];
    const rows = fights.filter((fight) => `${fight.attacker}\n${fight.target}`.toLowerCase().includes(wanted));
    rows.sort((a, b) => score(b) - score(a));
    empty.hidden = rows.length > 0;
    // A new order is asked for in order to see its top, wherever the open fight now is.
    table.show(rows, chosen, 0);
  }

  table.show(fights, first);
  const controls = fights.length > FIGHTS_PER_PAGE && html('div', { class: 'controls' }, search, order);
  const header = html('header', {}, html('h2', {}, 'Fights: choose one to open it below'), controls);
  return html('section', { class: 'card', id: 'fights' }, header, table.element, empty);
}

/** Adds the fights to a parent that is on the page, since the chart has to measure itself. */
function appendFights(parent, fights) {
  const panel = fightPanel();
  const first = mostTelling(fights, FIGHT_ORDERS['most unexplained first'], FIGHT_ORDERS['most fouls first']);
  fill(parent, {}, [fights.length > 1 && fightList(fights, first, panel.open), panel.element]);
  panel.open(first);
}
