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


@pytest.mark.parametrize("value", ["correct horse battery staple", "$3cr3t-Horse", "$ecret!Horse"])
def test_a_password_may_have_spaces_or_start_with_a_dollar(value):
    assert mask(f'DB_PASSWORD = "{value}"') == 'DB_PASSWORD = "MASKED"'


@pytest.mark.parametrize(
    "value", ["must be at least 8 long", "Choose one now", "mot de passe requis", "$DB_PASS", "$1"]
)
def test_a_message_or_a_variable_is_no_password(value):
    line = f'"password": "{value}"'
    assert mask(line) == line
