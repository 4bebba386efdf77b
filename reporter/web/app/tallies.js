// tallies.js - what "nomad stats" counts, in words.

import {fields, figure, known, words} from '../../html/script/data.js';
import {asNumber, counted, DAY, HOUR, MINUTE, NO_FIGURE} from '../../html/script/units.js';

/** @typedef {import('../../html/script/data.js').Fields} Fields */
/** @typedef {import('../../html/script/units.js').Format} Format */

/** @type {[string, number][]} */
export const TIME_UNITS = [['day', DAY], ['hour', HOUR], ['minute', MINUTE]];

/** For readers to whom "7m" could be months: "7 minutes".
 * @type {Format} */
export function asSpoken(seconds) {
    const [name, size] = TIME_UNITS.find(([, unit]) => seconds >= 2 * unit) ?? ['second', 1];
    return known(seconds) ? counted(Math.round(seconds / size), name) : NO_FIGURE;
}

/** @type {(stats: Fields, resource: string) => Fields} */
export const wasteOf = (stats, resource) => fields(fields(stats.waste)[resource]);

/** Where much was not measured, more may have been idle.
 * @type {(total: Fields) => boolean} */
export const isLowerBound = (total) => figure(total.measured_share) < 0.95;

/** "idle cores and GPUs cost 1,685 USD", of the resources that have a rate and were measured.
 * @type {(stats: Fields) => string} */
export function idleWorth(stats) {
    const priced = Object.entries({cores: 'cores', gpus: 'GPUs', memory: 'memory'})
        .map(([key, name]) => ({name, total: fields(wasteOf(stats, key).total)}))
        .filter(({total}) => known(figure(total.idle_cost)));
    const cost = priced.reduce((sum, {total}) => sum + figure(total.idle_cost), 0);
    return priced.length ? `idle ${listed(priced.map(({name}) => name))} cost ` +
        (priced.some(({total}) => isLowerBound(total)) ? 'at least ' : '') +
        asMoney(cost, stats.currency) : '';
}

/** @type {(parts: string[]) => string} */
export const listed = (parts) => new Intl.ListFormat('en-GB').format(parts);

/** @type {(amount: number, currency: unknown) => string} */
export const asMoney = (amount, currency) =>
    `${amount < 99.5 ? asCents(amount) : asNumber(amount)} ${words(currency)}`.trim();

/** @type {Format} */
export const asCents = (amount) => (amount > 0 && amount < 0.005 ? '<0.01'
    : amount.toLocaleString('en', {minimumFractionDigits: 2, maximumFractionDigits: 2}));
