"""The study format: every field of ``study.json``, by name. Only these types are ever built.

Renaming a class or an attribute changes nothing here but the Python side. Any other change needs
a higher `VERSION` and an entry in `lbrm.studies.migrations`: see docs/study-format.md.
"""

from types import SimpleNamespace

from lbrm._utils import limits
from lbrm.core.hierarchy import Hierarchy
from lbrm.core.policy import Basis
from lbrm.core.prices import PriceLine, Prices
from lbrm.core.promise import LEAF, Promise
from lbrm.dataset import spec
from lbrm.dataset.dataset import Card, Dataset, Imported, NameVectors
from lbrm.dataset.features import Features, Schema
from lbrm.dataset.pitfalls import Pitfalls
from lbrm.dataset.split import HELD_OUT
from lbrm.encoders.model_folder import POOLINGS
from lbrm.models import blend, classifiers, evidence, model, novelty, per_node, preprocessing
from lbrm.studies.fields import (
    FLAG,
    FLOAT_MATRIX,
    FLOATS,
    INTEGER,
    INTEGERS,
    NUMBER,
    TEXT,
    Array,
    Bytes,
    Kind,
    ListOf,
    MapOf,
    Note,
    Nullable,
    OneOf,
    Record,
    Scalar,
    Sparse,
    TextColumns,
    choice,
)
from lbrm.studies.origin import Origin
from lbrm.studies.rounds import Round
from lbrm.studies.tour import TourStep

FORMAT = "lbrm-study"
VERSION = 4

_TEXTS = ListOf(TEXT)

# The data

_HIERARCHY = Record(
    "hierarchy",
    Hierarchy,
    {"names": _TEXTS, "parents": ListOf(ListOf(INTEGER)), "ids": _TEXTS, "others": ListOf(INTEGER)},
)
_SCHEMA = Record("schema", Schema, {"numbers": _TEXTS, "categories": _TEXTS, "texts": _TEXTS})
_FEATURES = Record(
    "features",
    Features,
    {"schema": _SCHEMA, "numbers": OneOf(FLOAT_MATRIX, Sparse()), "words": TextColumns()},
)
_NUMERIC_COLUMN = OneOf(
    Record(
        "number-column",
        spec.NumberColumn,
        {"name": TEXT, "decimal": Nullable(choice(".", ",")), "unit": Nullable(TEXT)},
    ),
    Record("vector-column", spec.VectorColumn, {"name": TEXT, "length": INTEGER}),
    Record("scores-column", spec.ScoresColumn, {"name": TEXT, "classes": _TEXTS}),
)
_CATEGORY_COLUMN = Record(
    "category-column", spec.CategoryColumn, {"name": TEXT, "not_blank": _TEXTS, "width": INTEGER}
)
_LABEL_SPEC = Record(
    "label-spec",
    spec.LabelSpec,
    {
        "columns": _TEXTS,
        "layout": TEXT,
        "hierarchy_layout": TEXT,
        "separator": Nullable(TEXT),
        "keep_na": FLAG,
        "cut_gaps": FLAG,
        "aliases": MapOf(TEXT),
    },
)
_RANKED_COLUMNS = Record(
    "ranked-columns",
    spec.RankedColumns,
    {"labels": _TEXTS, "scores": ListOf(_NUMERIC_COLUMN), "percent": FLAG},
)
_PRETRAINED = Record(
    "pretrained",
    spec.Pretrained,
    {
        "name": TEXT,
        "revision": TEXT,
        "digest": TEXT,
        "kind": choice(spec.PICTURES, spec.TEXTS),
        "settings": TEXT,
        "pooling": ListOf(choice(*POOLINGS)),
        "prompt": TEXT,
        "pools_prompt": FLAG,
        "most_tokens": Nullable(INTEGER),
        "lower_case": FLAG,
    },
)
_EMBEDDED_COLUMN = Record(
    "embedded-column",
    spec.EmbeddedColumn,
    {"name": TEXT, "length": INTEGER, "encoder": _PRETRAINED},
)
_TABLE_SPEC = Record(
    "table-spec",
    spec.TableSpec,
    {
        "numbers": ListOf(_NUMERIC_COLUMN),
        "categories": ListOf(_CATEGORY_COLUMN),
        "texts": _TEXTS,
        "labels": _LABEL_SPEC,
        "id": Nullable(TEXT),
        "ranked": Nullable(_RANKED_COLUMNS),
        "group": Nullable(TEXT),
        "embedded": ListOf(_EMBEDDED_COLUMN),
    },
)
_IMPORTED = Record(
    "imported",
    Imported,
    {
        "leaves": ListOf(INTEGER),
        "logits": FLAG,
        "normalise": FLAG,
        "top_k": FLAG,
        "calibrate": FLAG,
    },
)
_CARD = Record(
    "card",
    Card,
    {"name": TEXT, "noun": TEXT, "task": TEXT, "credit": TEXT, "picture": ListOf(INTEGER)},
)
_NAME_VECTORS = Record(
    "name-vectors",
    NameVectors,
    {"names": _TEXTS, "vectors": FLOAT_MATRIX, "first_features": _TEXTS},
    same_length=("names", "vectors"),
)
_DATASET = Record(
    "dataset",
    Dataset,
    {
        "hierarchy": _HIERARCHY,
        "labels": INTEGERS,
        "features": _FEATURES,
        "extras": TextColumns(),
        "id_column": Nullable(TEXT),
        "parts": Nullable(INTEGERS),
        "imported": Nullable(_IMPORTED),
        "card": _CARD,
        "notes": ListOf(Note()),
        "doubts": ListOf(Note()),
        "spec": Nullable(_TABLE_SPEC),
        "weights": Nullable(FLOATS),
        "thumbnails": ListOf(Bytes()),
        "groups": Nullable(INTEGERS),
        "shares": ListOf(INTEGER),
        "name_vectors": Nullable(_NAME_VECTORS),
        "copies": Nullable(INTEGERS),
        "original_labels": Nullable(INTEGERS),
    },
)
_PITFALLS = Record("pitfalls", Pitfalls, {"warnings": ListOf(Note()), "twins": Array("b")})

# From features to a model's inputs

_NUMBERS = Record(
    "numbers",
    preprocessing.Numbers,
    {
        "means": FLOATS,
        "gappy": INTEGERS,
        "shifts": FLOATS,
        "scales": FLOATS,
        "quantiles": Array("f", (1, 2)),
        "usual": Nullable(FLOAT_MATRIX),
        "fences": Nullable(FLOAT_MATRIX),
    },
    {"gappy": "has_missing"},
)
_CATEGORIES = Record("categories", preprocessing.Categories, {"column": TEXT, "values": _TEXTS})
_VOCABULARY = Record(
    "vocabulary",
    preprocessing.Vocabulary,
    {
        "column": TEXT,
        "analyser": choice("words", "phrases", "letters", "ends"),
        "terms": _TEXTS,
        "idf": FLOATS,
        "length": NUMBER,
        "every_script": FLAG,
    },
    same_length=("terms", "idf"),
)
_PREPROCESSOR = Record(
    "encoder",
    preprocessing.Preprocessor,
    {"numbers": _NUMBERS, "categories": ListOf(_CATEGORIES), "texts": ListOf(_VOCABULARY)},
)

# Classifiers

_CONSTANT = Record("constant", classifiers.Constant, {"shares": FLOATS})
_LINEAR = Record(
    "linear",
    classifiers.Linear,
    {"weights": OneOf(FLOAT_MATRIX, Sparse()), "bias": FLOATS, "one_vs_rest": FLAG},
)
_FOREST = Record(
    "forest",
    classifiers.Forest,
    {
        "roots": INTEGERS,
        "feature": INTEGERS,
        "threshold": FLOATS,
        "left": INTEGERS,
        "right": INTEGERS,
        "shares": Sparse(),
    },
    same_length=("feature", "threshold", "left", "right"),
)
_NETWORK = Record("network", classifiers.Network, {"hidden": _LINEAR, "output": _LINEAR})
_FOURIER = Record("waves", classifiers.FourierLinear, {"angles": _LINEAR, "output": _LINEAR})
_ROUTER = Record(
    "router",
    per_node.Router,
    {
        "classifier": OneOf(_CONSTANT, _LINEAR, _FOREST),
        "shares": Sparse(),
        "columns": Nullable(INTEGERS),
    },
)
_ROUTERS = Record("routers", per_node.Routers, {"by_node": ListOf(Nullable(_ROUTER))})
_MEMBER = Record(
    "member",
    blend.Member,
    {
        "blocks": ListOf(INTEGER),
        "classifier": OneOf(_LINEAR, _FOREST, _NETWORK, _FOURIER, _ROUTERS),
        "classes": INTEGERS,
    },
)
_GAPS = Record("gaps", novelty.Gaps, {"weights": FLOATS, "limit": NUMBER})
_MAGNITUDES = Record(
    "magnitudes",
    novelty.Magnitudes,
    {"bounds": FLOAT_MATRIX, "takes_zero": Array("b"), "limit": NUMBER},
)
_RELATIONS = Record(
    "relations", novelty.Relations, {"means": FLOATS, "weights": FLOAT_MATRIX, "limit": NUMBER}
)
_NOVELTY = Record(
    "novelty",
    novelty.Novelty,
    {
        "columns": INTEGERS,
        "codes": FLOAT_MATRIX,
        "gaps": _GAPS,
        "magnitudes": _MAGNITUDES,
        "relations": Nullable(_RELATIONS),
    },
)
_EVIDENCE = Nullable(
    Record(
        "evidence",
        evidence.Evidence,
        {"prior": FLOATS, "limits": FLOAT_MATRIX, "spelt": _TEXTS, "novelty": Nullable(_NOVELTY)},
    )
)
_COLUMNS = Record("columns", preprocessing.Columns, {"start": INTEGER, "stop": INTEGER})


def _blend(by_name: Kind) -> Record:
    return Record(
        "blend-model",
        blend.BlendModel,
        {
            "blocks": ListOf(OneOf(_PREPROCESSOR, _VOCABULARY, _COLUMNS)),
            "members": ListOf(_MEMBER),
            "classes": INTEGERS,
            "branches": Array("iu", (2,)),
            "weights": FLOAT_MATRIX,
            "bias": FLOATS,
            "by_name": by_name,
            "evidence": _EVIDENCE,
            "has_rare_terms": FLAG,
        },
        same_length=("members", "weights"),
    )


_MODEL = OneOf(
    Record(
        "node-model",
        per_node.NodeModel,
        {
            "encoder": _PREPROCESSOR,
            "routers": _ROUTERS,
            "evidence": _EVIDENCE,
            "has_rare_terms": FLAG,
        },
        {"encoder": "preprocessor"},
    ),
    _blend(by_name=Nullable(_blend(by_name=Scalar("null", (type(None),))))),
    Record(
        "imported-model",
        model.ImportedModel,
        {
            "leaves": ListOf(INTEGER),
            "logits": FLAG,
            "top_k": FLAG,
            "temperature": NUMBER,
            "calibration_rows": INTEGER,
        },
    ),
    Record("lost-model", model.LostModel, {"name": TEXT}),
)

# The decision

_PROMISE = Record(
    "promise",
    Promise,
    {
        "accuracy": NUMBER,
        "confidence": NUMBER,
        "depth": Nullable(
            Scalar("a level or leaf", (int, str), (*range(1, limits.DEPTH + 1), LEAF))
        ),
        "each_branch": FLAG,
    },
)
_PRICE_LINE = Record(
    "price-line", PriceLine, {"answer": INTEGER, "truth": Nullable(INTEGER), "price": NUMBER}
)
_PRICES = Record(
    "prices",
    Prices,
    {
        "wrong": NUMBER,
        "review": NUMBER,
        "lines": ListOf(_PRICE_LINE),
        "currency": TEXT,
        "monthly_rows": INTEGER,
    },
)
_BASIS = Record(
    "basis",
    Basis,
    {
        "origin": TEXT,
        "rows": INTEGER,
        "fingerprints": Nullable(Array("iu", (2,))),
        "test_rows": INTEGER,
        "unmet": Nullable(_PROMISE),
    },
)
_POLICY = Record(
    None,
    SimpleNamespace,
    {
        "rule": TEXT,
        "learned": ListOf(NUMBER),
        "parameter": NUMBER,
        "alpha": NUMBER,
        "promise": Nullable(_PROMISE),
        "prices": Nullable(_PRICES),
        "basis": Nullable(_BASIS),
        "best_of_rules": FLAG,
    },
)

_TOUR_STEP = Record(
    "tour-step", TourStep, {"caption": TEXT, "view": MapOf(TEXT), "listed": ListOf(INTEGER)}
)

_ROUND = Record(
    "round",
    Round,
    {
        "training_rows": INTEGER,
        "exact": NUMBER,
        "wrong": NUMBER,
        "skipped": INTEGER,
        "mended": INTEGER,
        "risk": NUMBER,
    },
)

MANIFEST = Record(
    None,
    SimpleNamespace,
    {
        "format": choice(FORMAT),
        "version": INTEGER,
        "settings": Record(None, SimpleNamespace, {"model": TEXT, "seed": INTEGER}),
        "policy": _POLICY,
        "model": _MODEL,
        "dataset": _DATASET,
        "split": INTEGERS,
        "outputs": MapOf(FLOAT_MATRIX, choice(*HELD_OUT)),
        "pitfalls": Nullable(_PITFALLS),
        "origin": Nullable(
            Record("origin", Origin, {"release": TEXT, "date": TEXT, "data_hash": TEXT})
        ),
        "tour": ListOf(_TOUR_STEP),
        "rounds": ListOf(_ROUND),
    },
)
