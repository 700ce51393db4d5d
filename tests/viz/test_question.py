import random
from collections import Counter
from fractions import Fraction

import pytest
import torch

from course_lib.viz import Practice, Question, matrix
from course_lib.viz.question_card import as_html
from course_lib.viz.question_testing import check_generator


def product(seed):
    rng = random.Random(seed)
    a, b = rng.randint(2, 9), rng.randint(2, 9)
    wrong = {a + b: "That is the sum."}
    return Question(f"{a} times {b}?", a * b, f"{a} rows of {b}.", wrong, given={"a": a, "b": b})


def test_the_place_of_an_option_says_nothing_of_the_answer():
    def options(k, answer):
        wrong = {option: "No." for option in "abc" if option != answer}
        return Question(f"Question {k}", answer, "Because.", wrong).options

    assert options(0, "a") == options(0, "b") == options(0, "c")
    places = Counter(options(k, "a").index("a") for k in range(300))
    assert min(places[place] for place in range(3)) > 75


@pytest.mark.parametrize(
    ("answer", "accepted", "refused"),
    [
        (Fraction(1, 6), [0.17, 0.1667], [0.16, 0.2]),
        (torch.tensor(0.125), [0.12, 0.13], [0.1]),
        (0.00123, [0.0012], [0, 0.001]),
        (10556, [10556.0], [10557, 10556.01]),
        (0, [0], [0.001]),
    ],
)
def test_the_usual_tolerance(answer, accepted, refused):
    question = Question("How much?", answer, "Because.")
    assert all(map(question.accepts, accepted)) and not any(map(question.accepts, refused))


def test_a_mistake_that_gives_the_answer_or_another_mistake_is_dropped():
    question = Question("?", 1 / 3, "So.", {0.333: "a", 2: "b", torch.tensor(2.0): "c"})
    assert question.wrong == {2: "b"}


@pytest.mark.parametrize(
    ("answer", "wrong"), [("a", {}), ("a", {"a": "."}), ("a", {1: "."}), (True, {}), (1e999, {})]
)
def test_a_question_that_cannot_be_asked_is_refused(answer, wrong):
    with pytest.raises(ValueError):
        Question("?", answer, "So.", wrong)


def test_text_stays_text():
    attack = "<img src=x></script>"
    for text in [attack, f"`{attack}`", rf"$\text{{{attack}}}$", f"$$\n\\text{{{attack}}}\n$$"]:
        assert "<img" not in as_html(text)
    page = Practice({attack: product}).to_html()
    assert "<img" not in page and page.count("</script>") == 1


def test_a_functions_name_stands_apart_from_an_argument_without_brackets():
    formulas = [r"\ln 7", r"\log_2 n", r"\ln(7)", "x y"]
    assert [as_html(f"${each}$").count("<mspace") for each in formulas] == [1, 1, 0, 0]


def test_mathematics_becomes_mathml():
    assert matrix(torch.tensor([[1, -0.0], [0.5, 2]])).count("&") == 2
    page = as_html(f"Is $a < b$ in ${matrix([1, 2])}$?\n\n$$x^2$$\n\nOr $$y$$ here?")
    assert page.count("<math") == 4 and "$" not in page and "<mtable" in page


def test_practice_is_new_on_each_run_but_its_text_and_the_random_state_are_not():
    state, practice = random.getstate(), Practice({"Products": product})
    first, second = practice._repr_mimebundle_(), practice._repr_mimebundle_()
    assert first.pop("application/javascript") != second.pop("application/javascript")
    assert first == second and "rows of" not in str(first)
    assert random.getstate() == state


def test_the_test_of_a_generator_can_fail():
    def times(a, b):
        return a * b

    def with_fields(**fields):
        return lambda seed: Question(**vars(product(seed)) | fields)

    check_generator(product, times)
    for generator, solve, complaint in [
        (product, lambda a, b: a + b, "answers"),
        (lambda seed: product(seed % 3), times, "only 3 questions"),
        (lambda seed: product(random.random()), times, "differs between calls"),
        (with_fields(answer=1), lambda a, b: 1, "nearly always"),
        (with_fields(explanation="Multiply."), times, "worked solution"),
        (with_fields(wrong={}), times, "named mistakes"),
    ]:
        with pytest.raises(AssertionError, match=complaint):
            check_generator(generator, solve)
