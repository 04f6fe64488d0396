import pickle

import pytest
from samples import EVERY_SPEC

import entitygrid as eg


@pytest.mark.parametrize("spec", EVERY_SPEC)
def test_a_model_is_a_value(spec):
    model = eg.load_model(spec)
    assert str(model) == spec
    assert {model, eg.load_model(str(model)), pickle.loads(pickle.dumps(model))} == {model}


def test_spacing_case_quotes_and_order_do_not_matter():
    typed = eg.load_model(" Entity-Graph ( distance = False, projection='weighted', ) ")
    assert typed == eg.load_model("entity-graph(projection=weighted,distance=false)")
    assert typed != eg.load_model("entity-graph")


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("entity-grph", "unknown model 'entity-grph'; choose from .*entity-graph, entropy"),
        ("entropy(order=3)", "must be one of 0, 1, 2, not '3'"),
        ("entropy(order=true)", "must be one of 0, 1, 2"),
        ("entropy(k=1)", "no setting 'k'; it takes order"),
        ("entropy(order=1,order=2)", "sets order twice"),
        ("entropy(order=1", "write it like"),
        ("random(seed=x)", "must be a whole number from 0"),
        ("entropy(order=print('x'))", "cannot read"),
        (None, "named by a spec"),
    ],
)
def test_a_wrong_spec_says_what_would_work(spec, message):
    with pytest.raises(eg.UsageError, match=message):
        eg.load_model(spec)
