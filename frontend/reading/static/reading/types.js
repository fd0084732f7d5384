/**
 * What the reader's API sends and takes.
 *
 * @typedef {string | number | string[]} Value
 * @typedef {Record<string, Value>} Values
 * @typedef {{type: string, [detail: string]: unknown}} Happening An event of a step.
 * @typedef {{value: string, label: string}} Option
 * @typedef {import("./viewer/types").View} View
 *
 * @typedef {object} Question
 * @property {string} name
 * @property {"choice" | "multiple" | "scale" | "number" | "rating" | "text"} type
 * @property {string} text
 * @property {string} help
 * @property {boolean} required
 * @property {Option[]} options
 * @property {Option | null} escape
 * @property {number | null} min
 * @property {number | null} max
 * @property {string} unit
 * @property {string} low
 * @property {string} high
 * @property {{question: string, is?: string[], is_not?: string[]} | null} show_if
 *
 * @typedef {object} Explanation
 * @property {string} kind
 * @property {string} label
 * @property {string} [html]
 * @property {{name: string, weight: number}[]} [features]
 * @property {View[]} [cases]
 * @property {View} [medium]
 *
 * @typedef {object} Study
 * @property {string} title
 * @property {boolean} synthetic
 * @property {boolean} rehearsal
 * @property {string} contact
 * @property {{width: number, height: number} | null} screen
 *
 * @typedef {{status: "given" | "abstained" | "none", label: string, text: string, confidence: string}} Advice
 * @typedef {{label: string, value: string, html: string}} Fact
 * @typedef {{number: number, practice: boolean, views: View[], facts: Fact[]}} Case
 *
 * @typedef {object} Step
 * @property {Study} study
 * @property {number} index
 * @property {number | null} version Of the study's wording.
 * @property {"page" | "read" | "feedback" | "wait" | "end"} kind
 * @property {string} key
 * @property {string} title
 * @property {string} html
 * @property {Question[]} questions
 * @property {number} minimum_seconds
 * @property {string | null} opens_at
 * @property {{closes: string, read_by: string | null, too_late: boolean} | null} deadline
 * @property {{number: number, total: number} | null} sitting
 * @property {{done: number, total: number} | null} progress
 * @property {{code: string, url: string} | null} completion
 * @property {Case | null} case
 * @property {View[]} next
 * @property {Advice | null} advice
 * @property {Explanation[]} explanations
 * @property {{key: string, answer: string, confidence: string}[]} earlier
 * @property {{truth: string, answer: string, right: boolean | null, html: string} | null} feedback
 *
 * @typedef {object} Answer
 * @property {number} index
 * @property {number | null} version
 * @property {Values} values
 * @property {number} visible_ms
 * @property {number} hidden_ms
 * @property {Happening[]} events
 */
export {};
