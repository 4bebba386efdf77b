// parts.js - what most views are made of.

import {words} from '../../html/script/data.js';
import {button, el} from '../../html/script/dom.js';
import {capitalized} from '../../html/script/units.js';
import {address, query, Refusal, ROOT} from './api.js';

/** @typedef {import('../../html/script/data.js').Fields} Fields */
/** @typedef {import('../../html/script/dom.js').Child} Child */
/** @typedef {import('./api.js').Query} Query */

/** @type {(content: Child, path: string, parameters?: Query) => HTMLAnchorElement} */
export const link = (content, path, parameters) =>
    Object.assign(el('a', '', content), {href: address(path, parameters)});

/** @type {(id: unknown, cluster?: unknown) => HTMLAnchorElement} */
export const jobLink = (id, cluster = query.cluster) =>
    link(words(id), `jobs/${encodeURIComponent(words(id))}`, {cluster});

/** @type {(name: unknown) => HTMLAnchorElement} */
export const nodeLink = (name) => link(words(name), `nodes/${encodeURIComponent(words(name))}`);

/** The top of a view, with its controls at the right. It also names the browser's tab.
 * @type {(title: string, about: Child, ...controls: Child[]) => HTMLElement} */
export function heading(title, about, ...controls) {
    document.title = `${title} · NØMAD`;
    return el('header', 'heading', el('div', '', el('h1', '', title), about && el('p', '', about)),
        el('div', 'controls', ...controls));
}

/** This view's address with other parameters, at the first page of its list.
 * @type {(changes: Query) => string} */
export const changed = (changes) =>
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

/** @type {Record<string, string>} */
const AGES = {
    '1h': 'hour', '6h': '6 hours', '1d': '24 hours', '7d': '7 days', '30d': '30 days',
    '90d': '90 days', '365d': 'year', 'all': 'all',
};

/** The period that the address names. from and to are as the API takes them, and words ends a
 * sentence: "in the last 7 days".
 * @type {(usual: string) => {from?: string, to?: string, words: string}} */
export function period(usual) {
    const {to} = query, from = query.from || (to ? 'all' : usual);
    if (from === 'all') return {to, words: to ? `up to ${to}` : 'so far'};
    const since = /^\d{4}-/.test(from) ? `since ${from}` : `in the last ${AGES[from] ?? from}`;
    return {from, to, words: to ? `from ${from} to ${to}` : since};
}

/** Sets from and to, to one of the ages (keys of AGES) or to any two dates.
 * @type {(usual: string, ages?: string[]) => HTMLElement} */
export function periodChooser(usual, ages = ['1d', '7d', '30d', '90d', '365d']) {
    const chosen = query.to ? '' : query.from || usual;
    const days = ['from', 'to'].map((name) => el('label', '', capitalized(name),
        Object.assign(el('input', ''), {
            type: 'date', name, value: /^\d{4}-\d\d-\d\d$/.test(query[name]) ? query[name] : '',
        })));
    const opener = el('summary', '', 'Dates');
    if (!ages.includes(chosen)) opener.setAttribute('aria-current', 'true');
    const element = el('div', 'choice period', ...ages.map((age) => changeLink(
        capitalized(AGES[age] ?? age), {from: age !== usual && age, to: null}, age === chosen)),
    el('details', '', opener, changeForm('card', ...days, el('button', 'action', 'Show'))));
    element.setAttribute('role', 'group');
    element.ariaLabel = 'Period';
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
        element.replaceChildren(...children.flatMap((child) => child || []));
        element.removeAttribute('aria-busy');
    });
    return element;
}
