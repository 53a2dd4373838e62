"""Each runner's way of naming a test leads to that test, and to no other."""

import pytest

from closeout.domain.proof.matching import read_run, unreported_run
from closeout.domain.proof.results import Case
from closeout.domain.proof.sides import NEW_ON_NEW, NEW_ON_OLD
from support.proving import plan_of

FILES = {
    "tests/test_cart.py": "def test_add(): f()\nclass TestBig:\n    def test_add(self): g()\n",
    "src/cart.test.js": "describe('cart', () => { it('adds', () => f());"
    " it('also adds', () => g()); it.each([1])('has %i items', () => h()) })\n"
    "describe('rows', () => { for (const r of rows) it(r.title, () => i()) })\n",
    "cart/cart_test.go": "package cart\nfunc TestAdd(t *testing.T) { f() }\n"
    "func (s *Suite) TestSum() { g() }\n",
    "src/test/java/shop/CartTest.java": "class CartTest { @Test void addsUp() { f(); } }\n",
    "Shop.Tests/Baskets.cs": "class CartTests { [Theory] public void Sums(int n) { F(); } }\n",
    "tests/basket.rs": "#[test]\nfn counts() { f(); }\n",
}
PLAN = plan_of({path: (None, text) for path, text in FILES.items()})
UNCHANGED = ["tests/unit/test_cart.py", "src/tax.test.js", "tax/tax_test.go"]


@pytest.mark.parametrize(
    ("name", "owner", "meant"),
    [
        ("test_add[1-2]", "tests.test_cart", "test_add"),
        ("test_add", "tests.test_cart.TestBig", "TestBig > test_add"),
        ("test_add_0_one", "test_cart.TestBig", "TestBig > test_add"),
        ("test_add", "tests.unit.test_cart", None),
        ("test_inherited", "tests.test_cart.TestBig", "test_inherited"),
        ("cart > adds", "src/cart.test.js", "cart > adds"),
        ("cart also adds", "cart also adds", "cart > also adds"),
        ("cart > has 3 items", "src/cart.test.js", "cart > has %i items"),
        ("rows > anything", "src/cart.test.js", "rows > r.title"),
        ("cart > adds", "src/tax.test.js", None),
        ("tax adds", "tax adds", None),
        ("TestAdd/a/", "example.invalid/shop/cart", "TestAdd"),
        ("TestSuite/TestSum", "example.invalid/shop/cart", "Suite > TestSum"),
        ("TestOther/TestAdd", "example.invalid/shop/cart", None),
        ("TestAdd", "example.invalid/shop/tax", None),
        ("addsUp(int)[1]", "shop.CartTest", "CartTest > addsUp"),
        ("Shop.CartTests.Sums(n: 1)", "Shop.CartTests", "CartTests > Sums"),
        ("counts::case_1", "shop::basket", "counts"),
    ],
)
def test_an_entry_leads_to_its_test(name, owner, meant):
    run = read_run(PLAN, NEW_ON_NEW, [Case(name, "passed", owner)], "", UNCHANGED)
    assert [test.name for test in run.outcomes] == ([meant] if meant else [])


@pytest.mark.parametrize(
    ("states", "state"),
    [("passed failed", "failed"), ("skipped passed", "passed"), ("skipped", "skipped")],
)
def test_a_parametrised_test_is_as_bad_as_its_worst_case(states, state):
    cases = [Case(f"TestAdd/{each}", each, "shop/cart") for each in states.split()]
    (outcome,) = read_run(PLAN, NEW_ON_NEW, cases, "", []).outcomes.values()
    assert outcome.state == state


@pytest.mark.parametrize(
    ("cases", "output", "path"),
    [
        ([Case("tests.test_cart", "failed", message="collection failure")], "", "test_cart.py"),
        ([Case("src/cart.test.js", "failed", "src/cart.test.js")], "", "cart.test.js"),
        ([Case("/tmp/x/src/cart.test.js", "failed", "test")], "", "cart.test.js"),
        ([Case("TestMain", "failed", suites=("shop/cart",))], "", "cart_test.go"),
        ([Case("[build failed]", "failed", "shop/cart")], "", "cart_test.go"),
        ([], "FAIL src/cart.test.js\n  Test suite failed to run", "cart.test.js"),
        ([], "FAIL src/cart.test.js\n  stopped at the first failure", None),
    ],
)
def test_a_file_that_did_not_load(cases, output, path):
    run = read_run(PLAN, NEW_ON_OLD, cases, output, UNCHANGED)
    assert [each.rpartition("/")[2] for each in run.not_loaded] == ([path] if path else [])
    assert run.outcomes == {}


@pytest.mark.parametrize(
    ("output", "is_compile_error"),
    [
        ("[ERROR] src/test/java/shop/CartTest.java:[7,5] cannot find symbol", True),
        ("Shop.Tests/Baskets.cs(3,9): error CS0103: The name 'F' does not exist", True),
        ("error[E0425]: cannot find function `f`\n --> tests/basket.rs:2:15", True),
        ("[ERROR] src/main/java/shop/Cart.java:[7,5] cannot find symbol", False),
        ("sh: ./check tests/test_cart.py: not found", False),
    ],
)
def test_no_report_counts_as_failing_only_if_the_tests_did_not_compile(output, is_compile_error):
    assert bool(unreported_run(PLAN, NEW_ON_OLD, output)) == is_compile_error
    assert bool(unreported_run(PLAN, NEW_ON_NEW, output)) == is_compile_error


def test_a_helper_that_cannot_load_counts_only_where_the_code_is_of_another_age():
    output, files = "ImportError while loading conftest 'conftest.py'.", ["conftest.py"]
    assert unreported_run(PLAN, NEW_ON_OLD, output, files)
    assert unreported_run(PLAN, NEW_ON_NEW, output, files) is None
