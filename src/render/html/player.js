// One player's screen: their verdict, one fight, and a list of the others. Only one fight is ever open.

const FIGHTS_PER_PAGE = 10;

function fightList(id, fights) {
  const table = sortableTable({
    label: phrase(id),
    columns: head.fight_columns,
    cellsOf: (fight) => fight.cells,
    placeOf: (fight) => ({ fight: fight.number }),
    pageSize: FIGHTS_PER_PAGE,
  });
  const search = fights.length > FIGHTS_PER_PAGE && nameSearch(fights, (fight) => fight.cells[1], table.show);
  table.show(fights);
  const header = html('header', {}, html('h2', {}, phrase(id)), search.box);
  return { element: card(id, header, table.element, search.nothing), mark: (fight) => table.show(fights, fight) };
}

function playerScreen(player) {
  let [openFight, view] = [null, null];
  const holder = html('div', {}, note(phrase('no_fights')));
  const others = player.fights.length > 1 && fightList('own_fights', player.fights);
  const heading = html('h1', { tabindex: -1 }, styled(player.name));
  const back = html('nav', {}, linkTo({}, {}, '← ', phrase('back')));
  const parts = [back, verdictOf(player, heading), filterNotes(), holder, others.element, leftOutNote()];
  const element = html('div', { class: 'screen' }, ...parts);

  /** Returns the tab's subject, or nothing if the page does not hold the attack. */
  function show(fight, place) {
    const name = unstyled(player.name);
    if (!fight) return name;
    if (fight !== openFight) {
      [openFight, view] = [fight, fightView(fight)];
      replaceContent(holder, view.element);
      if (others) others.mark(fight);
    }
    const attack = view.show(place);
    return attack && phrase('attack_tab', { name, number: attack.number });
  }
  return { player, element, heading, show, fit: () => view?.fit() };
}
