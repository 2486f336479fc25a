// Finding classes by their names, codes and descriptions.

/**
 * @typedef {object} Classes For each node.
 * @property {string[]} paths
 * @property {string[]} ids
 * @property {string[]} descriptions
 */

/** Without case or accents. @param {string} text */
const folded = (text) => text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").toLowerCase();

/** @param {string} path */
const nameOf = (path) => path.split(" > ").at(-1) ?? "";

/** A class's id; or else the number that starts its name, as in "221 Teaching assistants". @param {string} path @param {string} id */
const codeOf = (path, id) => id || (/^\d\S*?(?=[.:)]?(\s|$))/.exec(nameOf(path))?.[0] ?? "");

/** For each node; empty if it has none. @param {Classes} classes */
export const codesOf = ({ paths, ids }) => paths.map((path, node) => codeOf(path, ids[node]));

/** The classes that have every word: first those with it in their own name or code, last by their description. @param {Classes} classes @param {string} query */
export function matches({ paths, ids, descriptions }, query) {
  const words = folded(query).split(/\s+/).filter(Boolean);
  const found = [];
  for (let node = 1; words.length && node < paths.length; node++) {
    const [path, id, description] = [paths[node], ids[node], descriptions[node]].map(folded);
    const isNamed = (/** @type {string} */ word) => path.includes(word) || id.includes(word);
    if (paths[node] === paths[node - 1] || !words.every((word) => isNamed(word) || description.includes(word))) continue;
    const [name, code] = [nameOf(path), codeOf(path, id)];
    const isExact = [name, code, name.replace(/^\d\S* /, "")].includes(words.join(" "));
    const hits = words.filter((word) => name.includes(word) || code.startsWith(word)).length;
    const merit = hits + (isExact ? words.length : 0) + (words.every(isNamed) ? 0.5 : 0) + (code.startsWith(words[0]) ? 0.25 : 0);
    found.push({ node, merit });
  }
  return found.sort((one, other) => other.merit - one.merit).map(({ node }) => node);
}
