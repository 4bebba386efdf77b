// parts.js - what most views are made of.

import {words} from '../../html/script/data.js';
import {anchorOf, button, el, present} from '../../html/script/dom.js';
import {capitalized} from '../../html/script/units.js';
import {address, query, Refusal, ROOT} from './api.js';

/** @typedef {import('../../html/script/dom.js').Child} Child */
/** @typedef {import('./api.js').Query} Query */

/** @type {(content: Child, path: string, parameters?: Query) => HTMLAnchorElement} */
export const link = (content, path, parameters) =>
    Object.assign(el('a', '', content), {href: address(path, parameters)});

/** @type {(name: unknown) => HTMLAnchorElement} */
export const nodeLink = (name) => link(words(name), `nodes/${encodeURIComponent(words(name))}`);

/** @type {(label: string, path: string, parameters?: Query) => HTMLAnchorElement} */
export const actionLink = (label, path, parameters) =>
    Object.assign(link(label, path, parameters), {className: 'action'});

/** @type {(text: string, tone?: string) => HTMLElement} */
export const pill = (text, tone = '') => el('span', `pill ${tone}`, capitalized(text));

/** A card with controls beside its title.
 * @type {(title: string, controls: Child[], ...children: Child[]) => HTMLElement} */
export const panel = (title, controls, ...children) => Object.assign(el('section', 'card panel',
    el('div', 'heading', el('h2', '', title), el('div', 'controls', ...controls)), ...children),
{id: anchorOf(title)});

/** The top of a view, with its controls at the right. It also names the browser's tab.
 * @type {(title: string, about: Child, ...controls: Child[]) => HTMLElement} */
export function heading(title, about, ...controls) {
    document.title = `${title} · NØMAD`;
    return el('header', 'heading', el('div', '', el('h1', '', title), about && el('p', '', about)),
        el('div', 'controls', ...controls));
}

/** This view's address with other parameters, at the first page of its list.
 * @type {(changes: Query) => string} */
const changed = (changes) =>
    address(location.pathname.slice(ROOT.length), {...query, offset: null, ...changes});

/** @type {(label: Child, changes: Query, isCurrent?: boolean) => HTMLAnchorElement} */
export function changeLink(label, changes, isCurrent = false) {
    const element = Object.assign(el('a', '', label), {href: changed(changes)});
    if (isCurrent) element.setAttribute('aria-current', 'true');
    return element;
}

/** Links that set one parameter of this view. The first choice is the default, and is ''.
 * @type {(name: string, choices: [string, string][]) => HTMLElement} */
export const choice = (name, choices) => el('div', 'choice', ...choices.map(([value, label]) =>
    changeLink(label, {[name]: value}, (query[name] ?? '') === value)));

/** A form that sets the parameters which its fields are named for.
 * @type {(classes: string, ...children: Child[]) => HTMLFormElement} */
export function changeForm(classes, ...children) {
    const form = el('form', classes, ...children);
    form.addEventListener('submit', (event) => {
        event.preventDefault();
        location.assign(changed(Object.fromEntries([...new FormData(form)].map(([name, value]) =>
            [name, String(value).trim()]))));
    });
    return form;
}

/** @type {(changes: Record<string, string>) => void} */
export function changeAddress(changes) {
    Object.assign(query, changes);
    history.replaceState(null, '', changed({}));
}

/** A part of a view whose choices of these parameters draw it anew, so that the reader keeps their
 * place on the page.
 * @type {(names: string[], draw: () => Child) => HTMLElement} */
export function inPlace(names, draw) {
    const element = el('div', '', draw());
    element.addEventListener('click', (event) => {
        const anchor = event.target;
        if (!(anchor instanceof HTMLAnchorElement) || !anchor.closest('.choice') ||
            event.ctrlKey || event.metaKey || event.shiftKey) return;
        event.preventDefault();
        const chosen = new URLSearchParams(anchor.search);
        changeAddress(Object.fromEntries(names.map((name) => [name, chosen.get(name) ?? ''])));
        element.replaceChildren(...present([draw()]));
        [...element.querySelectorAll('a')].find(({text}) => text === anchor.text)?.focus();
    });
    return element;
}

/** Where there is nothing to show: what is the case, and what to do about it.
 * @type {(fact: string, ...advice: Child[]) => HTMLElement} */
export const empty = (fact, ...advice) =>
    el('div', 'empty', el('b', '', fact), el('p', '', ...advice));

/** @type {(fact?: string) => HTMLElement} */
export const howToSignIn = (fact = 'You are not signed in.') => empty(fact,
    'Run ', el('code', '', 'nomad web'), ' on a login node, and open the link that it prints.');

/** @type {(error: unknown) => HTMLElement} */
export function trouble(error) {
    if (!(error instanceof Refusal)) console.error(error);
    const status = error instanceof Refusal ? error.status : 500;
    const message = error instanceof Error ? error.message : String(error);
    const fact = `${capitalized(message)}.`;
    const element = status === 401
        ? howToSignIn()
        : status >= 400 && status < 500
            ? empty(fact, 'Check the address, search above, or go to ', link('the start', ''), '.')
            : empty(fact, button('Try again', () => location.reload()),
                ' If it lasts, tell the cluster\'s admins.');
    element.setAttribute('role', 'alert');
    element.dataset.status = String(status);
    return element;
}

/** A place that says it is loading, until the content comes or fails to.
 * @type {(content: Promise<Child[]>, classes?: string) => HTMLElement} */
export function later(content, classes = '') {
    const element = el('div', `later ${classes}`, el('p', 'loading', 'Loading…'));
    element.setAttribute('aria-busy', 'true');
    content.catch((error) => [trouble(error)]).then((children) => {
        element.replaceChildren(...present(children));
        element.removeAttribute('aria-busy');
    });
    return element;
}
