// Reaching the page's elements. Text goes in only as text.

/**
 * @template {HTMLElement} Kind
 * @param {string} id
 * @param {new () => Kind} kind
 * @returns {Kind}
 */
export function element(id, kind) {
  const found = document.getElementById(id);
  if (!(found instanceof kind)) {
    throw new Error(`the page has no ${kind.name} named ${id}`);
  }
  return found;
}

/** @type {(id: string, text: string) => void} */
export function write(id, text) {
  const target = element(id, HTMLElement);
  if (target.textContent !== text) {
    target.textContent = text;
  }
}

/** @type {(tag: string, text: string) => HTMLElement} */
export const create = (tag, text) => Object.assign(document.createElement(tag), { textContent: text });

/** @param {string} text empty to take the notice down */
export function notify(text) {
  write('notice', text);
  element('notice', HTMLElement).hidden = !text;
}
