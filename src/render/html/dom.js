// Building elements. This file comes first: the script is all of them joined, in one scope.

'use strict';

/** A string child becomes a text node, never markup. Absent attributes and children are skipped. */
function fill(element, attributes, children) {
  for (const [key, value] of Object.entries(attributes)) {
    if (typeof value === 'function') element.addEventListener(key.replace(/^on/, ''), value);
    else if (value != null && value !== false) element.setAttribute(key, value === true ? '' : value);
  }
  element.append(...children.flat(Infinity).filter((child) => child != null && child !== false));
  return element;
}

function html(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);
}

function replaceContent(element, ...children) {
  element.replaceChildren();
  fill(element, {}, children);
}

function note(...children) {
  return html('p', { class: 'note' }, children);
}

function joined(parts, separator) {
  return parts.flatMap((part, index) => (index === 0 ? [part] : [separator, part]));
}
