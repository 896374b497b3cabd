import pytest

from soulgraph.text.terms import terms, with_characters


@pytest.mark.parametrize(
    ("asked", "stored"),
    [
        ("tax_rules.py", "VAT lives in src/billing/tax_rules.py"),
        ("src/billing/tax_rules.py", r"see src\billing\tax_rules.py"),
        ("invoice parsing", "parseInvoice() returns None"),
        ("parseinvoice", "parseInvoice() returns None"),
        ("build", "we built it"),
        ("cafe", "the café"),
        ("数据库 postgresql", "我们用PostgreSQL数据库"),
        ("猫", "我的猫很胖"),
        ("ฐานข้อมูล", "เราใช้ฐานข้อมูลใหม่"),
        ("миграция", "откат миграции"),
        ("डेटाबेस", "हम डेटाबेस बदलेंगे"),
    ],
)
def test_what_is_asked_is_among_what_is_stored(asked, stored):
    assert terms(asked)
    assert set(terms(asked)) <= set(with_characters(terms(stored)))


def test_stop_words_and_punctuation_give_nothing():
    assert terms("the of and _ * \" don't \0") == []
