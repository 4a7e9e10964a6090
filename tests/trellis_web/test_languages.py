import gettext
import re
import runpy
from pathlib import Path

import polib
import pytest
from bs4 import BeautifulSoup

SCRIPT = runpy.run_path(str(Path(__file__).parents[2] / "scripts/translate"))
CATALOGUE = SCRIPT["CATALOGUE"]
ASKS_FOR_CHINESE = {"Accept-Language": "zh-Hans", "Cookie": "django_language=zh-hans"}


def fixed_parts(text):
    """Placeholders and tags. A translation may mark the words that it keeps in English."""
    return sorted(re.findall(r"%\(\w+\)s|%%|\{\w+\}|<[^>]+>", text.replace(' lang="en"', "")))


def test_the_catalogue_has_just_what_is_marked():
    kept = {(entry.msgid, entry.msgid_plural) for entry in polib.pofile(CATALOGUE)}
    marked = {(text, plural) for text, plural, _ in SCRIPT["marked"]()}
    assert kept == marked, "Run scripts/translate."
    assert {("Play again", ""), ("All speed-ups", ""), ("Divisibility", "")} < marked


def test_each_text_is_translated_with_its_placeholders_and_tags():
    for entry in polib.pofile(CATALOGUE):
        assert entry.translated(), entry.msgid
        assert fixed_parts(entry.msgstr or entry.msgstr_plural[0]) == fixed_parts(entry.msgid)


def test_the_compiled_catalogue_is_current():
    compiled = CATALOGUE.with_suffix(".mo")
    assert compiled.read_bytes() == polib.pofile(CATALOGUE).to_binary(), "Run scripts/translate."
    with compiled.open("rb") as file:
        assert gettext.GNUTranslations(file).gettext("Playback") == "回放"


@pytest.mark.django_db
def test_the_address_alone_chooses_the_language(client):
    chinese = client.get("/zh-hans/playback/", headers={"Accept-Language": "en"})
    page = BeautifulSoup(chinese.text, "html.parser")
    assert (page.html["lang"], chinese["Content-Language"]) == ("zh-Hans", "zh-hans")
    assert all(words in page.select_one("#translator").text for words in ("model", "模型"))
    assert page.select_one(".runs a")["href"].startswith("/zh-hans/playback/")
    for path in ("/", "/playback/", "/how-it-works/", "/account/sign-in/", "/zh-hans/gallery/"):
        text = client.get(path, headers=ASKS_FOR_CHINESE).text
        assert '<html lang="en"' in text
        assert not re.search("[\u4e00-\u9fff]", text.replace("简体中文", ""))
