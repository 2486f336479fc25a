"""What a tab shows of a study, as a URL's parameters; and back."""

from collections.abc import Mapping
from dataclasses import asdict, replace

from lbrm._utils.errors import InputError, quote
from lbrm.app.state import price_links
from lbrm.app.state.history import Entry, Way, is_same
from lbrm.app.state.shown import ShownStudy
from lbrm.core.policy import Policy
from lbrm.core.prices import Prices
from lbrm.core.promise import Promise, parse_depth
from lbrm.explorer.view import SETTING_NAMES, URL_NAMES, View, url_number
from lbrm.studies.goals import CONFIDENCE, PROMISE_TERMS
from lbrm.workflows.lesson.challenges import MOST_VARIANTS

#: The parameters that give a policy.
POLICY_NAMES = (*SETTING_NAMES, *price_links.NAMES, *PROMISE_TERMS)
#: The parameters that mean something for one study only.
STUDY_NAMES = frozenset((*URL_NAMES, *POLICY_NAMES, "challenge", "variant"))


def parameters_of(shown: ShownStudy) -> dict[str, str]:
    parameters = shown.view.to_url() | _of_policy(shown.policy)
    if shown.challenge:
        parameters["challenge"] = shown.challenge
    if shown.variant:
        parameters["variant"] = str(shown.variant)
    return parameters


def _of_policy(policy: Policy) -> dict[str, str]:
    parameters = View.setting_of(policy).to_url()
    if policy.prices:
        parameters |= price_links.parameters_of(policy.prices)
    if promise := policy.promise:
        parameters |= {name: str(value).lower() for name, value in asdict(promise).items() if value}
    return {name: value for name, value in parameters.items() if name in POLICY_NAMES}


def follow(shown: ShownStudy, link: Mapping[str, str]) -> dict[str, InputError]:
    """Take each parameter as far as it makes sense. Returns why the others were ignored."""
    ignored: dict[str, InputError] = {}
    entry = _entry(shown, {name: link[name] for name in POLICY_NAMES if name in link}, ignored)
    if entry and not is_same(entry.policy, shown.policy):
        shown.choose(replace(entry, is_trial=True))
    if any(name in link for name in URL_NAMES):
        looks = {name: text for name, text in link.items() if name not in SETTING_NAMES}
        shown.look(_with(shown, View.of(shown.study, shown.policy), looks, ignored))
    name = link.get("challenge")
    if name or "variant" in link:
        variant = link.get("variant", "0")
        if variant in map(str, range(MOST_VARIANTS + 1)):
            shown.variant = int(variant)
        else:
            ignored["variant"] = InputError(f"it must be from 0 to {MOST_VARIANTS:,}.")
    if name and name in shown.challenges():
        shown.challenge = name
    elif name:
        ignored["challenge"] = InputError(f"this data has no challenge {quote(name)}.")
    return ignored


def _entry(
    shown: ShownStudy, link: Mapping[str, str], ignored: dict[str, InputError]
) -> Entry | None:
    """None if the link gives no policy."""
    study, entry = shown.study, None
    # An address cannot hold very many prices, or the rows that a promise was renewed on.
    for earlier in shown.opened.history:
        if link == _of_policy(earlier.policy):
            return earlier
    if setting := {name: text for name, text in link.items() if name in SETTING_NAMES}:
        start = study.policy if study.policy and "rule" not in link else study.choose()
        view = _with(shown, View.of(study, start), setting, ignored)
        if setting.keys() - ignored.keys():
            decided = study.policy
            if prices := view.prices(decided):
                decided = replace(decided or start, prices=_prices(shown, prices, link, ignored))
                view = view if "lambda" in link else view.tuned(study, decided)
            entry = shown.trial(view.policy(study, decided), "from a link")
            if prices and entry.policy.basis and not entry.policy.promise:
                entry = replace(entry, way=Way.PRICES)  # so that Decide shows them
    if "accuracy" in link:  # a link cannot just claim a promise: the policy is chosen anew
        goal = (entry or shown.entry).policy.goal
        try:
            entry = Entry.tuned(study.tune(replace(goal, promise=_promise(link))), "from a link")
        except InputError as error:
            ignored["accuracy"] = error
    return entry


def _prices(
    shown: ShownStudy, prices: Prices, link: Mapping[str, str], ignored: dict[str, InputError]
) -> Prices:
    prices = replace(prices, currency=prices.currency or shown.decision.prices.currency)
    return price_links.followed(prices, shown.study.hierarchy, link, ignored)


def _with(
    shown: ShownStudy, view: View, link: Mapping[str, str], ignored: dict[str, InputError]
) -> View:
    for name in filter(link.__contains__, URL_NAMES):
        try:
            view = view.with_url_value(shown.study, name, link[name])
        except InputError as error:
            ignored[name] = error
    return view


def _promise(link: Mapping[str, str]) -> Promise:
    return Promise(
        url_number(link["accuracy"]),
        url_number(link.get("confidence", str(CONFIDENCE))),
        parse_depth(link.get("depth")),
        link.get("each_branch") in ("1", "true"),
    )
