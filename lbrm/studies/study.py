"""A study: a dataset, its split and a model, with the exact curves that follow from them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from lbrm import models
from lbrm._utils.arrays import Floats, Ints
from lbrm._utils.errors import InputError, count
from lbrm._utils.html_summary import html_summary
from lbrm._utils.notes import as_warning, note
from lbrm.core.beliefs import Beliefs
from lbrm.core.curve import Curve
from lbrm.core.explanation import Explanation, explain
from lbrm.core.goal import BEST_RULE, Goal
from lbrm.core.hierarchy import Hierarchy
from lbrm.core.looks import ONLY_LOOK, Look
from lbrm.core.metrics import Scores
from lbrm.core.policy import Basis, Policy
from lbrm.core.prices import Prices
from lbrm.core.promise import Promise
from lbrm.core.rules import Rule, find_rule, rules_for
from lbrm.dataset.copies import notes_on_copies
from lbrm.dataset.dataset import Dataset
from lbrm.dataset.pitfalls import Pitfalls, leaned_on, pitfalls
from lbrm.dataset.spec import TableSpec
from lbrm.dataset.split import HELD_OUT, PARTS, TRAIN, HeldOut, Split
from lbrm.display.numbers import exact_percent
from lbrm.io.prices import read_prices
from lbrm.models.model import ImportedModel, LostModel, Model
from lbrm.models.temperature import miscalibration
from lbrm.studies.origin import Origin
from lbrm.studies.part import Part
from lbrm.studies.predictor import Predictor
from lbrm.studies.queue_keys import unlabelled_at_first
from lbrm.studies.rounds import Round
from lbrm.studies.scoring import ChunkScorer
from lbrm.studies.tour import TourStep
from lbrm.studies.tuning import retune, tune

_FEW_TEST_ROWS = 30


@dataclass(frozen=True, eq=False, repr=False)
class Study:
    """A dataset, its split and a trained model. `lbrm.study` and `lbrm.load` make one.

    Parameters are chosen on validation rows, and scores come from test rows. A row is known by its
    position among the dataset's labelled rows. A study never changes, and has:

    - ``dataset`` and ``hierarchy``, which are its `Dataset` and that one's `Hierarchy`.
    - ``policy``, which is the `Policy` that was saved with it, or None.
    - ``warnings``, on what may make its figures look better, or surer, than they are.
    - ``notes``, on what reading repaired or set aside, with the warnings last.

    >>> import lbrm
    >>> study = lbrm.study("foods")
    >>> study.score(study.promise(0.9)).ha > 0.85
    True
    """

    dataset: Dataset
    split: Split
    model: Model
    #: The model's name, or the scikit-learn classifier that it was made from.
    recipe: Any
    seed: int
    #: The model's outputs for each held-out part, unless they are too large to keep.
    outputs: Mapping[HeldOut, Floats]
    #: The policy that was saved with the study, if any.
    policy: Policy | None = None
    jobs: int = -1
    #: Of a study that was saved without the rows in which they were found.
    saved_pitfalls: Pitfalls | None = None
    tour: tuple[TourStep, ...] = ()
    origin: Origin | None = None
    #: Of a study that has learned from review queues; the last is its own.
    rounds: tuple[Round, ...] = ()

    def __repr__(self) -> str:
        return f"Study({self.dataset!r}, model={self.model_name!r}, seed={self.seed})"

    def _repr_html_(self) -> str:
        tree, sizes = self.hierarchy, (f"{len(self.split.rows(p)):,} {p}" for p in PARTS)
        facts = {
            "Rows": ", ".join(sizes),
            "Classes": f"{len(tree.leaves):,}, on {count(tree.depth, 'level')}",
            "Model": self.model_name,
            "Saved policy": self.policy,
            "Warnings": " ".join(self.warnings) or None,
        }
        return html_summary(f"A study of {self.dataset.card.name}", facts)

    @property
    def hierarchy(self) -> Hierarchy:
        return self.dataset.hierarchy

    @property
    def model_name(self) -> str:
        return models.model_name(self.recipe)

    @property
    def warnings(self) -> tuple[str, ...]:
        """What may make the figures look better, or surer, than they are."""
        warnings = list(self.pitfalls.warnings)
        if len(self.test) < _FEW_TEST_ROWS:
            rows = count(len(self.test), "test row")
            warnings.append(f"With only {rows}, every figure is very rough.")
        if self.rounds and (mended := self.rounds[-1].mended):
            warnings.append(
                f"A release up to 1.1 mended {count(mended, 'label')} with the help of held-out "
                "rows, which therefore flatter the model. Only new audit rows can judge it."
            )
        if self.policy and self.policy.basis and (unmet := self.policy.basis.unmet):
            warnings.append(
                f"The saved policy makes no promise. One of {exact_percent(unmet.accuracy)} was "
                "wanted, and the next round of learning tries for it again."
            )
        return tuple(map(as_warning, warnings))

    @property
    def notes(self) -> tuple[str, ...]:
        """What reading repaired or set aside, and then the `warnings`."""
        trained = self.dataset.labels[self.split.rows("train")]
        copies = notes_on_copies(self.dataset, self.split) if self.has_rows else []
        untrained = self.model.notes(self.hierarchy, trained)
        return (*self.dataset.notes, *copies, *untrained, *self.warnings)

    def choose(
        self,
        rule: str = "lbrm",
        *,
        alpha: float = 1.0,
        parameter: float | None = None,
        price_wrong: float | None = None,
        price_review: float | None = None,
        prices: Any = None,
    ) -> Policy:
        """Make the policy with the least error (WTIE), or the least cost, on the validation rows.

        :param rule: a rule's id, or "best" for whichever rule wins there.
        :param alpha: the weight of a wrong step, from 0 to 2. A too cautious step weighs 2 − α.
        :param parameter: sets the rule's parameter by hand, in place of tuning it.
        :param price_wrong: the price of a wrong answer. With both prices, the rule is tuned for the
            least mean price of a row.
        :param price_review: the price of having a person decide a row.
        :param prices: a file or a DataFrame with the columns ``answer``, ``truth`` and ``price``,
            which overrule those two for some classes. It may also be a policy's ``prices``, of
            which ``price_wrong`` and ``price_review`` then change one.
        :return: a `Policy`, which makes no promise.

        >>> import lbrm
        >>> study = lbrm.study("foods")
        >>> bold, careful = study.choose(alpha=0.5), study.choose(alpha=1.8)
        >>> study.score(careful).wrong < study.score(bold).wrong
        True
        """
        prices = read_prices(self.hierarchy, price_wrong, price_review, prices)
        goal = Goal(rule, alpha, prices)
        if parameter is None:
            return self.tune(goal)
        if rule == BEST_RULE:
            raise InputError("a parameter belongs to one rule. Name the rule too.")
        return Policy(self.rule(rule, prices), parameter, alpha, None, prices)

    def promise(
        self,
        accuracy: float,
        *,
        confidence: float = 0.95,
        rule: str = "lbrm",
        alpha: float = 1.0,
        depth: int | str | None = None,
        each_branch: bool = False,
        price_wrong: float | None = None,
        price_review: float | None = None,
        prices: Any = None,
    ) -> Policy:
        """Make the boldest policy that promises a share of answers that are not wrong (HA).

        The rule's settings are walked from the most cautious to the boldest, on the validation
        rows, for as long as an exact binomial bound on HA stays at or above ``accuracy``. This is
        Learn then Test with a fixed sequence, from Angelopoulos et al., "Learn then Test:
        Calibrating Predictive Algorithms to Achieve Risk Control", 2021, arXiv:2110.01052. A broad
        answer is not wrong, so look at ``named`` in `Study.score` too.

        The promise is void if:

        - New rows are not drawn like the validation rows, as when classes are new or their mix
          changes. `lbrm.check` looks for that.
        - Rows depend on each other, as those of one patient do, and were read without a ``group``.
        - An imported model has seen the validation rows, or their duplicates.
        - The validation labels are wrong.
        - You try many models, seeds or rules and keep the boldest policy, or you change its
          parameter afterwards. The rule "best" allows for its own choice.

        :param accuracy: the share to promise, such as 0.95.
        :param confidence: the least chance, over draws of the validation rows, that the promise is
            true.
        :param rule: a rule's id. With "best", all tunable rules share the risk of a broken promise,
            and the one that does best on the validation rows is kept.
        :param alpha: as for `Study.choose`. It weighs the scores, and has no part in the bound.
        :param depth: a level, or "leaf". The promise is then for the rows answered that deep.
        :param each_branch: the promise is to hold in every top-level branch, taken alone.
        :param price_wrong: as for `Study.choose`. With prices, the cheapest setting that keeps the
            promise is taken.
        :param price_review: as for `Study.choose`.
        :param prices: as for `Study.choose`.
        :return: a `Policy` with a ``promise``.
        :raises InputError: if the validation rows cannot support the promise, or have weights.

        >>> import lbrm
        >>> study = lbrm.study("foods")
        >>> policy = study.promise(0.9)
        >>> policy.promise.confidence
        0.95
        >>> study.score(policy, "validation").ha > 0.9
        True
        """
        prices = read_prices(self.hierarchy, price_wrong, price_review, prices)
        promise = Promise(accuracy, confidence, depth, each_branch)
        return self.tune(Goal(rule, alpha, prices, promise))

    def score(self, policy: Policy, part: HeldOut = "test") -> Scores:
        """Measure a policy on held-out rows.

        :param policy: a `Policy`.
        :param part: "test", or "validation" for the rows that chose the setting.

        The result has:

        - ``wtie``, the error; ``ha``, the share of rows that are not wrong; ``hf``, the overlap
          with the true path; and ``pooled_hf``, which is HF as HiClass reports it.
        - The counts ``right``, ``too_cautious`` and ``wrong``. ``no_answer`` counts those of the
          too cautious answers that are the root.
        - ``named``, the share of rows answered with a leaf, and ``named_accuracy``, the share of
          those that is right.
        - ``ha_without_twins``, the HA of the rows that duplicate no training row. It is None unless
          a release up to 1.1 made the study, and some row does.
        - With prices, the mean ``cost`` of a row and the share of rows that is ``automated``.
        - With a promise at a depth, the share ``answered`` that deep, and its
          ``answered_accuracy``.

        >>> import lbrm
        >>> study = lbrm.study("foods")
        >>> scores = study.score(study.choose("rej-rt"))  # the rule that never says anything
        >>> scores.ha, scores.named
        (1.0, 0.0)
        """
        rows = self.part(part)
        return rows.judged(policy).scores(self.pitfalls.twins[rows.rows])

    def explain(self, policy: Policy, row: Any) -> Explanation:
        """Follow one row from the root to its answer.

        :param policy: a `Policy`.
        :param row: a position in the dataset, or a new row as a dict or a vector.
        :return: a result with the ``answer``, its ``probability``, the ``reason`` for it and the
            ``steps`` to it. A step has its ``node``, that node's ``probability`` and ``children``,
            the ``precipitance_risk`` of going on, the ``conservative_risk`` of stopping, and
            whether it ``stops``.

        >>> import lbrm
        >>> study = lbrm.study("foods")
        >>> [step.node for step in study.explain(study.choose(), row=0).steps][1:3]
        ['Prepared foods', 'Prepared foods > Breakfast cereal']
        """
        if isinstance(row, int | np.integer):
            return explain(policy, self.row_beliefs(int(row)))
        return explain(policy, self.predictor(policy).beliefs_of(row)[0])

    def curve(
        self, rule: str | Rule = "lbrm", part: HeldOut = "validation", prices: Prices | None = None
    ) -> Curve:
        """Measure a rule at every value of its parameter, exactly.

        :param rule: a rule's id.
        :param part: "validation" or "test".
        :param prices: a policy's ``prices``, which the rule "priced" needs.
        :return: a result with ``parameters``, one for each stretch in which no answer changes, and
            their ``totals.wtie(alpha)``, ``totals.ha`` and ``totals.hf``.

        >>> import lbrm
        >>> curve = lbrm.study("foods").curve("climbing")
        >>> bool(curve.totals.ha[0] < curve.totals.ha[-1])
        True
        """
        fitted = rule if isinstance(rule, Rule) else self.rule(rule, prices)
        return self.part(part).curve(fitted, prices)

    def predictor(self, policy: Policy | None = None) -> Predictor:
        """Make a `Predictor`, which answers one row at a time.

        :param policy: by default the study's saved one.

        >>> import lbrm
        >>> study = lbrm.study("foods")
        >>> study.predictor(study.choose("darts")).policy.rule.id
        'darts'
        """
        if not (policy := policy or self.policy):
            raise InputError("this study has no saved policy. Pass one, such as study.choose().")
        return Predictor(self.hierarchy, self.spec, self.model, policy, self.dataset.imported)

    def explore(self, policy: Policy | None = None) -> Any:
        """Show the live explorer in a notebook. It needs the extra ``notebook``.

        :param policy: where the sliders start; by default the saved policy, or else `Study.choose`.
        :return: a widget, whose ``policy`` is the setting at which a slider was last let go.

        >>> import lbrm
        >>> widget = lbrm.study("foods").explore()
        >>> widget.policy.rule.id
        'lbrm'
        """
        from lbrm.explorer.widget import Explorer

        return Explorer(self, policy or self.policy or self.choose())

    def plot_curves(
        self, policy: Policy | None = None, *, metric: str = "wtie", part: HeldOut = "validation"
    ) -> Any:
        """Draw a metric against HA, for every setting of every rule, as a Plotly figure.

        :param policy: the setting to mark; by default the saved policy, or else `Study.choose`.
        :param metric: "wtie" or "hf".
        :param part: "validation" or "test".

        >>> import lbrm
        >>> figure = lbrm.study("foods").plot_curves(metric="hf")
        >>> "LBRM" in [line.name for line in figure.data]
        True
        """
        from lbrm.explorer.charts import curves

        return curves(self, policy or self.policy or self.choose(), metric, part)

    def plot_tree(self, policy: Policy | None = None, *, part: HeldOut = "validation") -> Any:
        """Draw the rows that stop at each node, by outcome, as a Plotly figure.

        :param policy: by default the saved policy, or else `Study.choose`.
        :param part: "validation" or "test".

        >>> import lbrm
        >>> lbrm.study("foods").plot_tree().write_json("tree.json")
        """
        from lbrm.explorer.charts import tree

        return tree(self, policy or self.policy or self.choose(), part)

    # What follows serves the rest of the package, and is not public.

    def tune(self, goal: Goal) -> Policy:
        """On the validation rows."""
        self.check_goal(goal)
        return tune(goal, self.validation)

    def check_goal(self, goal: Goal) -> None:
        if goal.promise and self.dataset.weights is not None:
            raise InputError("a promise counts every row alike, so its rows cannot have weights.")

    def revise(self, policy: Policy, **terms: Any) -> Policy:
        """With some terms of its goal changed, and the others kept.

        A setting that was made by hand or on other rows stays, unless the rule or the promise
        changes: the validation rows cannot replace what chose it.
        """
        before, goal = policy.goal, replace(policy.goal, **terms)
        if goal == before:
            return replace(policy, prices=goal.prices)  # whose currency may be new
        is_same_rule = goal.rules == before.rules
        if is_same_rule and goal.promise == before.promise and not self.tunes_to(policy):
            return replace(policy, alpha=goal.alpha, prices=goal.prices)
        return self.tune(goal)

    def tunes_to(self, policy: Policy) -> bool:
        """Whether the validation rows give this very setting."""
        try:
            return retune(policy, self.validation) == policy
        except InputError:
            return False

    @cached_property
    def spec(self) -> TableSpec:
        return self.dataset.spec or TableSpec.of(self.dataset.features.schema)

    @property
    def has_rows(self) -> bool:
        """False for a study that was saved without its rows' values."""
        return self.dataset.features.schema == self.spec.schema

    @property
    def revisions(self) -> int:
        """The number of its classification in a project, which is 0 until one is revised."""
        return self.rounds[-1].revisions if self.rounds else 0

    @property
    def can_retrain(self) -> bool:
        return self.has_rows and not self.dataset.imported

    @property
    def can_answer(self) -> bool:
        """False for a reopened study whose model could not be stored."""
        return not isinstance(self.model, LostModel)

    @property
    def baseline(self) -> str:
        """The rule that gives the model's own answer: a flat model's is its likeliest leaf."""
        return "std" if self.model.per_edge else "likeliest-leaf"

    @cached_property
    def pitfalls(self) -> Pitfalls:
        if self.saved_pitfalls or not self.has_rows:
            return self.saved_pitfalls or Pitfalls((), np.zeros(len(self.dataset), bool))
        found = pitfalls(self.dataset, self.split, unlabelled_at_first(self.dataset).tolist())
        warnings = [*found.warnings, *self._untrained_classes()]
        if self.model.evidence and not self.model.evidence.novelty:  # of a release up to 1.1
            warnings += leaned_on(self.dataset)
        if isinstance(self.model, ImportedModel):
            warnings += miscalibration(self.model, self.dataset, self.split)
        return replace(found, warnings=tuple(warnings))

    def _untrained_classes(self) -> list[str]:
        labels, trains = self.dataset.labels, self.split.parts == TRAIN
        sizes = np.bincount(labels[trains], minlength=len(self.hierarchy))
        rows_below = self.hierarchy.descendants @ sizes
        unseen = labels[~trains & (rows_below[labels] == 0)]
        if self.dataset.imported or self.model.knows_names or not len(unseen):
            return []
        what = "Held-out rows of a class that the model never saw cannot be named exactly"
        return [note(what, len(unseen), "row", self.hierarchy.paths[unseen[0]])]

    @cached_property
    def validation(self) -> Part:
        return self._part("validation")

    @cached_property
    def test(self) -> Part:
        return self._part("test")

    def part(self, name: HeldOut) -> Part:
        if name not in HELD_OUT:
            raise InputError(f"only validation and test rows are scored, not {name} rows.")
        return self.test if name == "test" else self.validation

    def new_part(self, basis: Basis, dataset: Dataset, rows: Ints, look: Look = ONLY_LOOK) -> Part:
        """Some rising ``rows`` of another dataset, which has this study's columns and hierarchy."""
        classes = np.union1d(self.dataset.labels, dataset.truth[rows])
        scorer = ChunkScorer(dataset, self.model, rows, None)
        return Part(basis, scorer, classes, self.seed, self.jobs, look)

    def rule(self, rule_id: str, prices: Prices | None = None) -> Rule:
        """Fitted on the validation rows."""
        return self.validation.fitted(find_rule(rule_id, prices))

    def rules(self, prices: Prices | None = None) -> list[Rule]:
        return list(map(self.validation.fitted, rules_for(prices).values()))

    def row_beliefs(self, row: int) -> Beliefs:
        if not 0 <= row < len(self.dataset):
            raise InputError(f"the rows are numbered 0 to {len(self.dataset) - 1}; {row} is not.")
        for part in (self.validation, self.test):
            if len(position := np.flatnonzero(part.rows == row)):
                return next(part.beliefs(position))
        features = self.dataset.features.take(np.array([row])).loaded()
        return self.model.beliefs(self.hierarchy, features)

    def _part(self, name: HeldOut) -> Part:
        scorer = ChunkScorer(
            self.dataset, self.model, self.split.rows(name), self.outputs.get(name)
        )
        basis, classes = Basis(name, len(scorer.rows)), np.unique(self.dataset.labels)
        look = self.rounds[-1].look if self.rounds and name == "validation" else ONLY_LOOK
        return Part(basis, scorer, classes, self.seed, self.jobs, look)
