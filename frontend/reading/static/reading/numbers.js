// Numbers are shown in one convention, that of the study's language, and read in whichever the reader uses.
import { language } from "./i18n.js";

const PLAIN = { useGrouping: false, maximumFractionDigits: 12 };
// Made once, because the viewer writes numbers on every frame.
const plainFormat = new Intl.NumberFormat(language, PLAIN);
const CURRENCY_CODES = new Set(Intl.supportedValuesOf("currency"));
// The digits and their separators, with any words before and after: "$1,250", "-$5", "1250 USD".
const AMOUNT = /^([+-]?)([^\d.,+-]*)([+-]?)([.,]?\d(?:[\d.,'’\s]*\d)?[.,]?)(.*)$/;

/**
 * Without thousands separators, so that it cannot be misread.
 * @param {number} number
 * @param {Intl.NumberFormatOptions} [options]
 */
export function formatNumber(number, options) {
  return (options ? new Intl.NumberFormat(language, { ...PLAIN, ...options }) : plainFormat).format(number);
}

/** @param {string} locale */
const decimalSignOf = (locale) => ((1.5).toLocaleString(locale).includes(",") ? "," : ".");
export const decimalSign = decimalSignOf(language);

/** "$" for both "$" and "usd", and undefined for what is no currency. @param {string} word */
function currencySymbol(word) {
  if (/^\p{Sc}$/u.test(word)) return word;
  const currency = word.toUpperCase();
  if (!CURRENCY_CODES.has(currency)) return undefined;
  const format = new Intl.NumberFormat("en", { style: "currency", currency, currencyDisplay: "narrowSymbol" });
  return format.formatToParts(0).find(({ type }) => type === "currency")?.value;
}

/**
 * Whether a word beside a number only repeats the question's unit. "12 mm" is no answer in centimetres.
 * @param {string} word
 * @param {string} unit
 */
function repeatsUnit(word, unit) {
  if (!word || word.toLowerCase() === unit.toLowerCase()) return true;
  const typed = currencySymbol(word);
  const asked = unit.split(/[\s/]/).map(currencySymbol).find(Boolean);
  return Boolean(typed) && typed === (asked ?? typed);
}

/** The number that these digits are under one decimal sign, or NaN. @param {string} digits @param {string} sign */
function readWith(digits, sign) {
  const [whole, fraction = "", ...more] = digits.split(sign);
  const wellFormed = /^(\d{0,15}|[1-9]\d{0,2}([.,'’\s]\d{3}){1,4})$/.test(whole) && /^\d*$/.test(fraction);
  return wellFormed && !more.length ? Number(`${whole.replace(/\D/g, "")}.${fraction}`) : Number.NaN;
}

/**
 * The decimal signs that a reader may have meant, the language's own first. They matter only for a single separator
 * before three digits. A point is always in doubt there: it groups thousands for many, yet is on every number pad.
 * @param {string} digits
 * @param {boolean} isMoney Money seldom has three decimals.
 */
function plausibleSigns(digits, isMoney) {
  const other = decimalSign === "." ? "," : ".";
  const commaIsClear = decimalSign === "," ? !isMoney : decimalSignOf(navigator.language) === ".";
  return /^[1-9]\d{0,2},\d{3}$/.test(digits) && commaIsClear ? [decimalSign] : [decimalSign, other];
}

/**
 * What a typed number can mean: nothing, one number, or two for the likes of "1.250", the language's own first.
 * @param {string} text
 * @param {string} unit
 */
export function readingsOf(text, unit) {
  const parts = AMOUNT.exec(text.trim().replace("−", "-"));
  if (!parts) return [];
  const [, outerSign, before, innerSign, digits, after] = parts;
  const words = [before.trim(), after.trim()];
  if ((outerSign && innerSign) || !words.every((word) => repeatsUnit(word, unit))) return [];
  const direction = (outerSign || innerSign) === "-" ? -1 : 1;
  const numbers = plausibleSigns(digits, words.some(currencySymbol)).map((sign) => direction * readWith(digits, sign));
  return [...new Set(numbers.filter(Number.isFinite))];
}
