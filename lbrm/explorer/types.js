// What scene.py, dots.py and rows.py send, and what the explorer keeps.

/**
 * @typedef {object} Rule Arrays other than `best` have an entry for each slider position.
 * @property {string} id
 * @property {string} title
 * @property {string} name In plain words.
 * @property {string} fullName
 * @property {boolean} isOtherReading
 * @property {string} stopsBecause
 * @property {string} summary
 * @property {string} symbol
 * @property {number} low
 * @property {number | null} high
 * @property {boolean} deeperAsItGrows
 * @property {string} colour
 * @property {string} dashes
 * @property {boolean} isMainRival
 * @property {number[]} parameters
 * @property {number[]} best For each α, the position of least validation WTIE.
 * @property {number[][]} counts Of each outcome.
 * @property {string[] | null} sentences
 * @property {number[]} wrongDistance
 * @property {number[]} cautiousDistance
 * @property {number[]} hf
 * @property {{wrong: number[], reviews: number[], fixed: number[], automated: number[], best: number[][]} | null} money
 * @property {{offsets: string, cells: string, changes: string}} [stops] How each node's counts change between positions.
 * @property {Steps} [steps]
 */

/**
 * @typedef {{offsets: string, starts: string, cells: string}} Steps The sample's staircases, by position.
 * @typedef {{rows: number[], truths: number[], titles: string[], pictures: string[]}} Sample The rows that can be dots, in random order.
 */

/**
 * @typedef {object} Tree
 * @property {string[]} names
 * @property {number[][]} parents
 * @property {number[]} mainParents
 * @property {number[]} truths How many rows truly lie at or below each node.
 */

/**
 * @typedef {object} Scene
 * @property {string[]} outcomes Their names.
 * @property {string} noun What the rows are, in the plural.
 * @property {string} neverStops The id of the rule that gives the model's own answer.
 * @property {{rule: string, baseline: string, prices: number[] | null, sentences: string[]}} verdicts A sentence for each α.
 * @property {string} part
 * @property {number} rows
 * @property {number[]} alphas
 * @property {{wrong: number[], review: number[], labels: {wrong: string[], review: string[]}, currency: string} | null} prices The two sliders' positions.
 * @property {Rule[]} rules
 * @property {Tree} tree
 * @property {Sample} sample
 */

/**
 * @typedef {{start: number, from: string, answer: number, outcome: number | null}} Stair
 * @typedef {{mass: number, reach: number | null, children: [number, number][], isLastNamed?: true}} Belief
 */

/**
 * @typedef {object} Example
 * @property {number} row For a row of one's own, the one that it started from.
 * @property {string} title Its text, if it has one.
 * @property {string} id Empty if it is the title.
 * @property {string} picture A data URL, or empty.
 * @property {[string, string][]} facts
 * @property {number | null} truth
 * @property {number[]} descent Its way from the root to a leaf, always to the likeliest child.
 * @property {number[]} trueNodes
 * @property {Record<number, Belief>} nodes
 * @property {Record<string, {stairs: Stair[], risks: Record<number, [number, number]>}>} rules
 * @property {boolean} isUnlike It is unlike the training rows, and so stays at the root.
 * @property {string} [key] Only Python, live, adds these three. This one changes with the example.
 * @property {Form} [form]
 * @property {string} [problem] With a row of one's own.
 */

/**
 * @typedef {{boxes: {name: string, value: string, isText: boolean}[], more: number, takesPicture: boolean}} Form
 * @typedef {{cells: Record<string, string>, picture: string}} OwnRow What was typed or dropped over a row.
 */

/**
 * @typedef {{kind: string, value: string | number[], index: number, words?: string, pages?: number}} Query
 * @typedef {{row: number, title: string, outcome: number, picture: string, stairs?: [number, number | null][]}} ListedRow
 * @typedef {{total: number, rows: ListedRow[], others?: ListedRow[]}} Listing The others match at other settings.
 */

/**
 * @typedef {object} View What the user has chosen.
 * @property {string} rule
 * @property {number} parameter
 * @property {number} alpha
 * @property {boolean} follow Whether the parameter stays at its best as α moves.
 * @property {boolean} money Whether it counts in these two prices, and not in steps.
 * @property {number} wrong
 * @property {number} review
 * @property {string} baseline
 * @property {string} part
 * @property {number | null} row
 * @property {number} zoom The node at the top of the tree.
 * @property {Query | null} query
 * @property {OwnRow | null} own
 * @property {string} picture The one that is large while presenting: "tree", "curves" or "row".
 * @property {boolean} others Whether the curves show the rules that the paper does not have.
 * @property {number | null} start In a tour's step, the parameter from which the slider sets off.
 * @property {[number, number] | null} month In a tour's step, a month's cost by reviewing every unsure row, and by this policy.
 */

/**
 * @typedef {object} Moment All that one frame draws from.
 * @property {Scene} scene
 * @property {View} view
 * @property {Rule} rule
 * @property {number} position
 * @property {Example | null} example
 * @property {Listing | null} listing
 */

/**
 * @typedef {Pick<Scene, "tree" | "outcomes" | "rows" | "sample">} TreeScene
 * @typedef {object} TreeMoment The part of a moment that the tree draws from.
 * @property {TreeScene} scene
 * @property {Pick<View, "zoom" | "own">} view
 * @property {Pick<Rule, "id" | "parameters" | "stops" | "steps">} rule
 * @property {number} position
 * @property {Example | null} example
 */

/**
 * @typedef {object} Actions
 * @property {(change: Partial<View>) => void} move Redraws.
 * @property {(change?: Partial<View>) => void} settle Redraws, and tells the host.
 */

/** @typedef {{caption: string, view: View}} TourStep */
/** @typedef {"wtie" | "ha" | "hf" | "cost" | "automated"} Metric */
/** @typedef {{element: HTMLElement, draw: (moment: Moment) => void}} Panel */

export {};
