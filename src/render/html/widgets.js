// Controls, and the containers that every part of the page uses.

function card(id, ...content) {
  return html('section', { class: 'card', id }, content);
}

/** What most readers can do without. */
function folded(id, title, ...content) {
  return html('details', { id }, html('summary', {}, title), content);
}

/** Each entry is a term and its meaning. */
function definitions(entries) {
  return html('dl', {}, entries.map(([term, meaning]) => [html('dt', {}, styled(term)), html('dd', {}, meaning)]));
}

/** The blocks of a document that the terminal shows too. `label` names its table to a screen reader. */
function blocks(label, content) {
  const layouts = {
    heading: (text) => html('h2', {}, styled(text)),
    title: (text) => note(styled(text)),
    footnote: (text) => note(styled(text)),
    lines: (lines) => lines.map((line) => html('p', {}, styled(line))),
    code: (code) => html('pre', {}, code),
    table: (table) => dataTable(label, table),
  };
  return content.flatMap(Object.entries).map(([kind, block]) => layouts[kind](block));
}

/** A button that keeps the focus when it has nothing left to do, which a disabled one would drop. */
function stepButton(name, onStep) {
  const button = html('button', { type: 'button', onclick: () => button.ariaDisabled === 'true' || onStep() });
  button.append(phrase(name));
  return button;
}

/** Previous and next buttons. They are updated in place, so that they keep the focus. */
function pager(pageSize, onTurn) {
  const position = html('span', { 'aria-live': 'polite' });
  const [previous, next] = [stepButton('previous', () => onTurn(-1)), stepButton('next', () => onTurn(1))];
  const element = html('div', { class: 'pager' }, previous, next, position);

  /** Shows the position, and returns the page's items. */
  function turnTo(page, items) {
    const start = page * pageSize;
    const end = Math.min(start + pageSize, items.length);
    element.hidden = items.length <= pageSize;
    previous.ariaDisabled = start === 0;
    next.ariaDisabled = end === items.length;
    position.textContent = phrase('position', { first: start + 1, last: end, total: items.length });
    return items.slice(start, end);
  }
  return { element, turnTo };
}

/** A list that turns pages. */
function pagedList(pageSize, drawItem) {
  let [items, page] = [[], 0];
  const list = html('ul');
  const pages = pager(pageSize, (step) => show(items, page + step));
  function show(newItems, newPage = 0) {
    [items, page] = [newItems, newPage];
    replaceContent(list, pages.turnTo(page, items).map((item) => html('li', {}, drawItem(item))));
  }
  return { element: [list, pages.element], show };
}

/** A search box that calls `show` with the items whose name has the text in it, and the note for when none has. */
function nameSearch(items, nameOf, show) {
  const label = phrase('search');
  const nothing = html('p', { class: 'empty', role: 'status', hidden: true }, phrase('no_such_name'));
  function oninput({ target }) {
    const wanted = target.value.trim().toLowerCase();
    const found = items.filter((item) => unstyled(nameOf(item)).toLowerCase().includes(wanted));
    nothing.hidden = found.length > 0;
    show(found);
  }
  return { box: html('input', { type: 'search', placeholder: label, 'aria-label': label, oninput }), nothing };
}

/** Radio buttons in a row. An option has a `value`, a `label` and perhaps a `hint`. */
function segmented(title, onChange) {
  const element = html('div', { class: 'segmented', role: 'radiogroup', 'aria-label': title });
  function show(options, chosen) {
    const button = ({ value, label, hint }) => {
      const attributes = { type: 'radio', name: title, checked: value === chosen, onchange: () => onChange(value) };
      return html('label', { title: hint }, html('input', attributes), html('span', {}, label));
    };
    const hadFocus = element.contains(document.activeElement);
    replaceContent(element, html('span', { class: 'note' }, title), options.map(button));
    if (hadFocus) element.querySelector(':checked').focus({ preventScroll: true });
  }
  return { element, show };
}
