// Shows what the address names. This file comes last, since it runs the others.

function pageFooter() {
  const settings = html('p', {}, joined(head.settings.map((setting) => html('code', {}, setting)), ' '));
  return html(
    'footer',
    {},
    folded('glossary', phrase('glossary'), definitions(head.glossary)),
    folded('settings', phrase('settings'), settings),
    note(phrase('footer', { version: head.version })),
  );
}

function showReport() {
  const lost = html('p', { class: 'caveat', id: 'lost', role: 'alert' }, phrase('not_here'));
  const first = firstScreen();
  const holder = html('div');
  // The first screen is only hidden, so its search, order and pages are as they were when the reader comes back.
  let departure = { top: 0, focus: null };
  let [screen, shownFight] = [null, null];

  function showFirstScreen() {
    holder.replaceChildren();
    if (first.hidden) {
      first.hidden = false;
      departure.focus?.focus({ preventScroll: true });
      scrollTo(0, departure.top);
    }
    [screen, shownFight] = [null, null];
  }

  /** Returns the tab's subject, or nothing if the page does not hold the place. */
  function showPlayer(place) {
    const named = FIGHTS.get(Number(place.fight));
    const player = place.fight ? named?.player : PLAYERS[place.player - 1];
    if (!player) return null;
    const fight = named ?? FIGHTS.get(player.worst?.fight) ?? player.fights[0];
    if (!first.hidden) departure = { top: scrollY, focus: document.activeElement };
    first.hidden = true;
    const isElsewhere = player !== screen?.player || fight !== shownFight;
    if (player !== screen?.player) {
      screen = playerScreen(player);
      holder.replaceChildren(screen.element);
    }
    const subject = screen.show(fight, place);
    shownFight = fight;
    screen.fit();
    if (isElsewhere) {
      screen.heading.focus({ preventScroll: true });
      scrollTo(0, 0);
    }
    return subject;
  }

  function follow() {
    const place = currentPlace();
    const isFirst = !place.fight && !place.player;
    const subject = isFirst ? null : showPlayer(place);
    if (!subject) showFirstScreen();
    lost.hidden = isFirst || Boolean(subject);
    document.title = phrase('tab', { subject: subject ?? unstyled(summary.title) });
  }

  history.scrollRestoration = 'manual';
  replaceContent(document.querySelector('main'), lost, first, holder, pageFooter());
  addEventListener('hashchange', follow);
  addEventListener('resize', () => screen?.fit());
  follow();
}

showReport();
