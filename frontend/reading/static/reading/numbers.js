// Numbers are shown in one convention, that of the study's language, and read in whichever the reader uses.
import { language } from "./i18n.js";

const PLAIN_STYLE = { useGrouping: false, maximumFractionDigits: 12 };
// Made once, because the viewer writes numbers on every frame.
const plainFormat = new Intl.NumberFormat(language, PLAIN_STYLE);
const CURRENCY_CODES = new Set(Intl.supportedValuesOf("currency"));

// A sign, a word, a sign, the digits with their separators, and a word: "$1,250", "-$5", "$-5", "1250 USD".
const AMOUNT = /^([+-]?)([^\d.,+-]*)([+-]?)([.,]?\d(?:[\d.,'’\s]*\d)?[.,]?)(.*)$/;
// What may stand before the decimal sign: "1250", or groups of three as in "1,250" and "12 000".
const WHOLE_PART = /^(\d{0,15}|[1-9]\d{0,2}([.,'’\s]\d{3}){1,4})$/;
const ONLY_DIGITS = /^\d*$/;
const ONE_COMMA_BEFORE_THREE_DIGITS = /^[1-9]\d{0,2},\d{3}$/;
const CURRENCY_SYMBOL = /^\p{Sc}$/u;

/**
 * Writes a number without thousands separators, so that it cannot be misread.
 * @param {number} number
 * @param {Intl.NumberFormatOptions} [options]
 */
export function formatNumber(number, options) {
  if (!options) return plainFormat.format(number);
  return new Intl.NumberFormat(language, { ...PLAIN_STYLE, ...options }).format(number);
}

/** @param {string} locale */
function decimalSignOf(locale) {
  const example = (1.5).toLocaleString(locale);
  return example.includes(",") ? "," : ".";
}

export const decimalSign = decimalSignOf(language);

/**
 * Gives "$" for both "$" and "usd", and undefined for a word that is no currency.
 * @param {string} word
 */
function currencySymbol(word) {
  if (CURRENCY_SYMBOL.test(word)) return word;
  const currency = word.toUpperCase();
  if (!CURRENCY_CODES.has(currency)) return undefined;
  const format = new Intl.NumberFormat("en", { style: "currency", currency, currencyDisplay: "narrowSymbol" });
  const symbolPart = format.formatToParts(0).find((part) => part.type === "currency");
  return symbolPart?.value;
}

/**
 * Keyboards lack "²", so "cm2" is "cm²".
 * @param {string} unit
 */
function asTyped(unit) {
  return unit.normalize("NFKC").toLowerCase();
}

/**
 * Whether a word beside a number only repeats the question's unit. "12 mm" is no answer in centimetres.
 * @param {string} word
 * @param {string} unit
 */
function repeatsUnit(word, unit) {
  if (!word || asTyped(word) === asTyped(unit)) return true;
  const typedCurrency = currencySymbol(word);
  if (!typedCurrency) return false;
  const unitWords = unit.split(/[\s/]/);
  const askedCurrency = unitWords.map(currencySymbol).find(Boolean);
  return askedCurrency === undefined || askedCurrency === typedCurrency;
}

/**
 * The number that these digits are under one decimal sign, or NaN.
 * @param {string} digits
 * @param {string} sign
 */
function parseWithDecimalSign(digits, sign) {
  const parts = digits.split(sign);
  if (parts.length > 2) return Number.NaN;
  const [whole, fraction = ""] = parts;
  if (!WHOLE_PART.test(whole) || !ONLY_DIGITS.test(fraction)) return Number.NaN;
  const ungrouped = whole.replace(/\D/g, "");
  return Number(`${ungrouped}.${fraction}`);
}

/**
 * Whether the comma in "1,250" can be taken to mean what it does in the study's language.
 * @param {boolean} isMoney
 */
function commaIsUnambiguous(isMoney) {
  // Money seldom has three decimals.
  if (decimalSign === ",") return !isMoney;
  return decimalSignOf(navigator.language) === ".";
}

/**
 * The decimal signs that a reader may have meant, the language's own first. They matter only for a single separator
 * before three digits. A point is always in doubt there: it groups thousands for many, yet is on every number pad.
 * @param {string} digits
 * @param {boolean} isMoney
 */
function plausibleDecimalSigns(digits, isMoney) {
  if (ONE_COMMA_BEFORE_THREE_DIGITS.test(digits) && commaIsUnambiguous(isMoney)) return [decimalSign];
  const otherSign = decimalSign === "." ? "," : ".";
  return [decimalSign, otherSign];
}

/**
 * What a typed number can mean: nothing, one number, or two for the likes of "1.250", the language's own first.
 * @param {string} text
 * @param {string} unit
 */
export function possibleNumbers(text, unit) {
  const match = AMOUNT.exec(text.trim().replace("−", "-"));
  if (!match) return [];
  const [, outerSign, wordBefore, innerSign, digits, wordAfter] = match;
  if (outerSign && innerSign) return [];
  const words = [wordBefore.trim(), wordAfter.trim()];
  if (!words.every((word) => repeatsUnit(word, unit))) return [];

  const isNegative = outerSign === "-" || innerSign === "-";
  const isMoney = words.some(currencySymbol);
  /** @type {Set<number>} */
  const numbers = new Set();
  for (const sign of plausibleDecimalSigns(digits, isMoney)) {
    const size = parseWithDecimalSign(digits, sign);
    if (Number.isFinite(size)) numbers.add(isNegative ? -size : size);
  }
  return [...numbers];
}
