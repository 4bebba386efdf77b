// widgets.js - the small parts that the report and the dashboard share.
import {items, known, words} from './data.js';
import {button, el, meter, present} from './dom.js';

/** @typedef {import('./dom.js').Child} Child */

/** @type {(share: number) => string} */
export const toneOf = (share) =>
    (share >= 0.8 ? 'good' : share >= 0.5 ? 'fair' : share >= 0 ? 'bad' : '');

/** @type {(name: string, value: string, detail: string, share?: number) => HTMLElement} */
export const tile = (name, value, detail, share = NaN) => el('div', 'tile', el('h3', '', name),
    el('b', '', value), known(share) && meter(share), el('span', 'note', detail));

/** @type {(name: string, reason: unknown) => HTMLElement} */
export const absentTile = (name, reason) => el('div', 'tile', el('h3', '', name),
    el('b', 'absent', 'not measured'), el('span', 'note', words(reason)));

/** @type {(line: string, purpose?: string) => HTMLElement} */
export function copyable(line, purpose = 'Next time') {
    const code = el('code', '', line);
    const copy = button('Copy', () => {
        getSelection()?.selectAllChildren(code);
        // If the browser refuses, the line is at least selected.
        navigator.clipboard?.writeText(line).then(() => (copy.textContent = 'Copied'), () => {});
    });
    return el('div', 'next', el('span', '', purpose), code, copy);
}

/** Nothing, if there are no notes.
 * @type {(notes: unknown) => Child} */
export const caveatList = (notes) => items(notes).length > 0 &&
    el('ul', 'caveats', ...items(notes).map((note) => el('li', '', words(note))));

/** Nothing, if there are no children.
 * @type {(title: string, ...children: Child[]) => ?HTMLElement} */
export const part = (title, ...children) =>
    (present(children).length ? el('div', 'part', el('h3', '', title), ...children) : null);

/** The content with a remark under it; nothing, if there is no content.
 * @type {(content: Child, ...sentences: Child[]) => Child[]} */
export const remarked = (content, ...sentences) => (content && present(sentences).length
    ? [content, el('p', 'note', present(sentences).join(' '))] : [content]);
