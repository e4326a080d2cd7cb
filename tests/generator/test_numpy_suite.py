import json

from tests.support.process import run_python

# These compare with NumPy's exact draws, in a form that numpy_suite.py cannot set aside.
PIN_VALUES = {
    "TestSeed::test_scalar",
    "TestSeed::test_array",
    "TestIntegers::test_repeatability",
    "TestIntegers::test_repeatability_32bit_boundary",
    "TestIntegers::test_repeatability_32bit_boundary_broadcasting",
    "TestRandomDist::test_bytes",
    "TestRandomDist::test_choice_array_size_empty_tuple",
    "TestRandomDist::test_choice_large_sample",
    "TestRandomDist::test_dirichlet",
    "TestRandomDist::test_pareto",
    "TestRandomDist::test_permutation",
    "TestRandomDist::test_permuted_with_strides",
    "TestRandomDist::test_random",
    "TestRandomDist::test_vonmises_large_kappa",
    "TestRegression::test_binomial_btpe_sign_fix",
    "TestRegression::test_call_within_randomstate",
    "TestRegression::test_permutation_subclass",
    "test_ragged_shuffle",
}
DIFFER_BY_DESIGN = {
    "TestRandomDist::test_dirichlet_bad_alpha",  # We take a 2-D alpha as a distribution a row.
    "TestMultinomial::test_multinomial_pvals_float32",  # We accept a sum that is 1 within float32's rounding.
    "test_legacy_pickle",  # It opens a pickle of NumPy's own class.
}


def test_numpys_tests_pass_unless_they_pin_its_values():
    output = run_python("from tests.generator.numpy_suite import main; main()")
    passed, failed = json.loads(output.splitlines()[-1])
    assert set(failed) - PIN_VALUES - DIFFER_BY_DESIGN == set()
    assert passed > 300
