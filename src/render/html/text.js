// The view model's text as elements. Every word comes from src/report.

const ROLES = {
  // Isolated, so that a right-to-left name cannot reorder the words around it.
  foreign: (words) => html('bdi', {}, words),
  strong: (words) => html('strong', {}, words),
  alert: (words) => html('strong', { class: 'alert' }, words),
  faint: (words) => html('span', { class: 'faint' }, words),
  range: (words) => html('span', { class: 'range' }, words),
  gloss: (words) => html('small', {}, words),
};

/** A text is one run or a list of them. A run is a string, in which backticks mark code, or `{role: words}`. */
function styled(text) {
  return [text].flat().map((run) => {
    if (typeof run === 'string') {
      return run.split('`').map((part, index) => (index % 2 ? html('code', {}, part) : part));
    }
    const [[role, words]] = Object.entries(run);
    return ROLES[role](words);
  });
}

function unstyled(text) {
  return [text].flat().map((run) => (typeof run === 'string' ? run : Object.values(run)[0])).join('');
}

/** The parts of a phrase from web/wording.rs, in a rule's own words if it has them. What fills a slot may be an element. */
function phraseParts(name, slots, rule) {
  return (rule?.wording[name] ?? head.wording[name]).split(/[{}]/).map((part, index) => (index % 2 ? slots[part] : part));
}

function phrase(name, slots = {}, rule = null) {
  return phraseParts(name, slots, rule).join('');
}

function shortened(words, most) {
  const characters = [...words];
  return characters.length > most ? `${characters.slice(0, most - 1).join('')}…` : words;
}
