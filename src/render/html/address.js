// What is on screen is a function of the address, so links, a reload and the Back button all work alike.

/** A place has any of `player`, `fight`, `attack`, `rule` and `list`. With none it is the first screen. */
function addressOf(place) {
  return `#${new URLSearchParams(Object.entries(place).filter(([, value]) => value != null))}`;
}

function currentPlace() {
  return Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
}

/** A step by the arrow keys replaces the last entry, so that Back does not retrace every row. */
function go(place, { isStep = false } = {}) {
  if (isStep) location.replace(addressOf(place));
  else location.assign(addressOf(place));
}

function linkTo(place, attributes, ...content) {
  return html('a', { ...attributes, href: addressOf(place) }, content);
}
