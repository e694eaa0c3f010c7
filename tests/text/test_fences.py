import pytest

from graftwork.text.fences import fences, without_fences


@pytest.mark.parametrize(
    ("text", "prose"),
    [
        ("One\n```sh\nrun\n```\nTwo", "One Two"),
        ("One\n\n  ~~~\n  run\n  ~~~\nTwo", "One Two"),
        ("One\n````md\n```\nrun\n```\n````\nTwo", "One Two"),
        ("One\n```\nnever closed", "One"),
        ("```inline``` code\nTwo", "```inline``` code Two"),
        ("Usage\n~~~~~\n\nTwo", "Usage ~~~~~ Two"),
        ("~~~~~\nUsage\n~~~~~\nTwo", "~~~~~ Usage ~~~~~ Two"),
    ],
)
def test_only_code_is_left_out(text, prose):
    assert " ".join(without_fences(text).split()) == prose


def test_a_fence_has_its_language_and_indented_code():
    assert list(fences("One\n``` yaml\na:\n  b: 1\n```")) == [(range(1, 5), "yaml", "a:\n  b: 1")]
