// What the pages ask of the browser itself. Each call comes with its own copy of this file, so
// what must last until the next load is kept on the document.

const kept = document.documentElement.dataset;

/**
 * @param {string} session
 * @param {string} cookie
 * @param {string} pageName The end of this page's path; empty for the home page.
 */
export function setUp(session, cookie, pageName) {
  if (!kept.firstSession) {
    kept.firstSession = session;
    kept.basePath = location.pathname.replace(new RegExp(`/${pageName}/?$`), "") || "/";
    document.addEventListener("click", dropSecondClick, true);
  }
  document.cookie = `${cookie}; path=${kept.basePath}${location.protocol === "https:" ? "; Secure" : ""}`;
}

/** After a double click's first half, another button may be under the mouse. @param {MouseEvent} event */
function dropSecondClick(event) {
  const button = event.target instanceof Element && event.target.closest('[data-testid="stButton"]');
  if (button && event.detail === 2 && !button.closest(".st-key-next, .st-key-back")) event.stopPropagation();
}

/** Streamlit's own way would add an entry to the history for every move of a slider. @param {string} query */
export function setAddress(query) {
  history.replaceState(history.state, "", `?${query}`);
}

/** Click a hidden button once, as soon as it is there. @param {string} key */
export function clickOnce(key, tries = 400) {
  const button = document.querySelector(`.st-key-${key} button`);
  if (kept.clicked?.includes(key)) return;
  if (button instanceof HTMLElement) {
    kept.clicked = `${kept.clicked ?? ""} ${key}`;
    button.click();
  } else if (tries) {
    setTimeout(clickOnce, 50, key, tries - 1);
  }
}

/** Unless the page was reloaded, gone back to or connected anew. @param {string} session @param {string} key */
export function clickIfFollowed(session, key) {
  const [load] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
  if (load?.type === "navigate" && (kept.firstSession ?? session) === session) clickOnce(key);
}
