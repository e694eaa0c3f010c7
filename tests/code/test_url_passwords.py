import pytest

from graftwork.code.secrets import mask


@pytest.mark.parametrize(
    ("written", "stored"),
    [
        ("redis://:p@ssw0rd123@cache.internal:6379", "redis://:MASKED@cache.internal:6379"),
        ("postgres://app:hunter2@Zq7@db.internal/shop", "postgres://app:MASKED@db.internal/shop"),
        ("smtp://app:hunter2@mail?from=shop@mail", "smtp://app:MASKED@mail?from=shop@mail"),
        ("ftp://a:b@files.internal", "ftp://a:b@files.internal"),
    ],
)
def test_a_password_in_a_url_is_masked_up_to_the_host(written, stored):
    assert mask(written) == stored
