// One attack: what it shows in plain words, and its drawing.

/** The heading, its tone, and the sentences under it. */
function attackFinding(attack, rule) {
  const foul = attack.detail?.rules[rule.index].fouls[RECORDED.index];
  const isMeasured = typeof deviationOf(attack, rule, RECORDED) === 'number';
  const result = isMeasured && phrase(foul ? 'recorded_foul' : 'no_foul', { ...foul, rule: rule.title }, rule);
  const ruling = foul?.flagged ? `${result} ${phrase('flagged')}` : result;
  if (attack.status) {
    return { tone: 'inconclusive', heading: phrase('not_judged'), lines: [styled(head.statuses[attack.status]), ruling] };
  }
  if (attack.proof) {
    const lines = [head.proofs[attack.proof], attack.reach, ruling].filter(Boolean);
    return { tone: 'unexplained', heading: phrase('proven'), lines };
  }
  const cause = foul && head.causes[foul.cause];
  const heading = cause?.heading ?? phrase(isMeasured ? 'passed' : 'not_measured');
  return { heading, lines: [cause?.plain, ruling], term: cause?.term };
}

/** The panel of the chosen attack. Its controls stay in place, so that they keep the focus. */
function attackPanel(fight, onStep) {
  let shown = null;
  const words = html('div', { class: 'finding', 'aria-live': 'polite' });
  const drawing = html('div');
  const trackers = html('input', { type: 'checkbox', onchange: draw });
  const option = html('label', { class: 'note' }, trackers, ' ', phrase('show_trackers'));
  const [previous, next] = [stepButton('previous', () => onStep(-1)), stepButton('next', () => onStep(1))];
  const steps = html('div', { class: 'pager' }, previous, next);

  function draw() {
    const { attack, rule, series } = shown;
    const withTrackers = trackers.checked || series !== RECORDED;
    const caveat = withTrackers && attack.detail?.estimated && note(phrase('estimated'));
    const hasBoxes = Boolean(attack.detail?.rules[rule.index].confirmed);
    option.hidden = !hasBoxes || series !== RECORDED;
    replaceContent(drawing, hasBoxes && sceneFigure(fight, attack, rule, series, withTrackers), caveat);
  }

  function show(attack, rule, series, [hasPrevious, hasNext]) {
    shown = { attack, rule, series };
    const { tone, heading, lines, term } = attackFinding(attack, rule);
    const replayed = series !== RECORDED && attack.detail?.rules[rule.index].fouls[series.index];
    replaceContent(
      words,
      html('p', { class: 'note which' }, phraseParts('attack', { ...attack, target: styled(fight.target) })),
      html('h3', { class: tone }, heading),
      [...lines, replayed && phrase('replayed_foul', { ...replayed, name: series.name })]
        .filter(Boolean)
        .map((line) => html('p', {}, line)),
      term && note(styled(term)),
    );
    [previous.ariaDisabled, next.ariaDisabled] = [!hasPrevious, !hasNext];
    draw();
  }
  return { element: html('div', { class: 'scene' }, steps, words, drawing, option), show };
}
