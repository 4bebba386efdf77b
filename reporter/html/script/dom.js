// dom.js - making elements. Strings only ever become text nodes, so a user's words stay words.

/** @typedef {Node | string | false | null | undefined} Child */

/** @type {(children: Child[]) => (Node | string)[]} */
export const present = (children) => children.flatMap((child) => (child ? [child] : []));

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} classes
 * @param {Child[]} children
 */
export function el(tag, classes, ...children) {
    const element = document.createElement(tag);
    if (classes) element.className = classes;
    element.append(...present(children));
    return element;
}

/** @type {(text: string, action: () => void, label?: string) => HTMLButtonElement} */
export function button(text, action, label = '') {
    const element = el('button', '', text);
    element.addEventListener('click', action);
    if (label) element.setAttribute('aria-label', (element.title = label));
    return element;
}

/** @type {(label: string, names: string[], action: (index: number) => void) =>
 *     HTMLSelectElement} */
export function chooser(label, names, action) {
    const element = el('select', '');
    for (const name of names) element.add(new Option(name));
    element.setAttribute('aria-label', label);
    element.addEventListener('change', () => action(element.selectedIndex));
    return element;
}

/** @type {(value: number, low: number, high: number) => number} */
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

/** @type {(share: number) => HTMLElement} */
export function meter(share) {
    const fill = el('i', '');
    fill.style.width = `${clamp(share || 0, 0, 1) * 100}%`;
    return el('span', 'meter', fill);
}

/** @type {(color: string) => HTMLElement} */
export function swatch(color) {
    const element = el('i', 'swatch');
    element.style.background = `var(--${color})`;
    return element;
}

/** @type {(title: string) => string} */
export const anchorOf = (title) => title.toLowerCase().replace(/\W+/g, '-');

/** Nothing, if there are no children.
 * @type {(title: string, ...children: Child[]) => ?HTMLElement} */
export function section(title, ...children) {
    if (!present(children).length) return null;
    const element = el('section', 'card', el('h2', '', title), ...children);
    element.id = anchorOf(title);
    return element;
}

/** One of page.css's variables, in the present theme.
 * @type {(name: string) => string} */
export const themed = (name) =>
    getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();

/** Clear a canvas, and scale it so that its units are CSS pixels.
 * @param {HTMLCanvasElement} canvas */
export function prepareCanvas(canvas) {
    const width = canvas.clientWidth, height = canvas.clientHeight;
    canvas.width = Math.round(width * devicePixelRatio);
    canvas.height = Math.round(height * devicePixelRatio);
    const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext('2d'));
    pen.scale(devicePixelRatio, devicePixelRatio);
    return {pen, width, height};
}
