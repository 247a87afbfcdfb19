"""Each language has every sentence, and writes formulas as its textbooks do."""

import io
import pickle
import re
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import symstat as ss
from symstat.cli import run
from symstat.core.conventions import conventions_of
from symstat.core.step import Message
from symstat.core.wording import ENGLISH, LANGUAGES, sections
from symstat.model.families import FAMILIES
from symstat.notation.reader import read
from symstat.render.documents import to_text
from symstat.render.latex import GREEK, latex
from symstat.render.outline import Prose

TRANSLATED = [lang for lang in LANGUAGES if lang != ENGLISH]


def pieces(sentence):
    """Its arguments and its fixed mathematics."""
    return sorted(set(re.findall(r"\{\w+\}|`.*?`", sentence)))


@pytest.mark.parametrize("lang", TRANSLATED)
def test_each_sentence_has_a_translation_with_the_same_arguments(lang):
    english, translated, faults = sections(ENGLISH), sections(lang), []
    for name in sorted(english | translated):
        sources, own = english.get(name, {}), translated.get(name, {})
        file = f"symstat/core/sentences/{lang}/{name}.toml"
        faults += [f'{file}: remove "{key}", which the English file lacks' for key in own.keys() - sources]
        for key, source in sources.items():
            if key not in own:
                faults.append(f'{file}: add a translation of "{key}" = "{source}"')
            elif pieces(own[key]) != pieces(source):
                faults.append(f'{file}: "{key}" has {pieces(own[key])}, but in English {pieces(source)}')
    if faults:
        pytest.fail("\n".join(["See docs/languages.md.", *faults]), pytrace=False)


def test_no_key_is_in_two_files():
    keys = [key for section in sections(ENGLISH).values() for key in section]
    assert [key for key in set(keys) if keys.count(key) > 1] == []


def chinese(question, given):
    return ss.derive(question, given, lang="zh")


@pytest.mark.parametrize(
    "question, given, formulas",
    [
        ("Var[X]", "X ~ Normal(mean=mu, sd=sigma)", [r"X \sim N(\mu, \sigma^{2})", r"D(X) = \sigma^{2}"]),
        ("Var[X]", "X ~ Uniform(0, 1)", ["E(X^{2}) - [E(X)]^{2}"]),
        ("E[K]", "K ~ Binomial(n, p)", [r"K \sim B(n, p)", r"P\{K = k\}", "C_{n}^{k}", r"\text{其他}"]),
        ("P(X > 1)", "X ~ Exponential(rate=lam)", ["服从指数分布", r"P\{X > 1\} = e^{-\lambda}"]),
        ("E[X]", "X ~ Cauchy(0, 1)", [r"E(X) = \text{不存在}"]),
        ("median(X)", "X ~ Exponential(rate=1)", [r"\ln"]),
        ("P(A and B)", "A, B events; P(A) = 1/2; P(B | A) = 1/3", [r"P(B \mid A)"]),
    ],
)
def test_chinese_formulas_are_those_of_textbooks_and_are_read_back(question, given, formulas, tmp_path):
    page = chinese(question, given).markdown()
    assert [formula for formula in formulas if formula not in page] == []
    (file := tmp_path / "page.md").write_text(page, "utf-8")
    verdicts = ss.verify_document(file)
    assert {verdict.status for verdict in verdicts} <= {"proved", "confirmed", "skipped", "undecided"}
    assert verdicts[-1].status in ("proved", "confirmed")


def test_a_wrong_chinese_answer_is_refuted(tmp_path):
    page = chinese("Var[K]", "K ~ Binomial(n, p)").markdown()
    (file := tmp_path / "page.md").write_text(page.replace(r"\boxed{D(K) = ", r"\boxed{D(K) = 2 "), "utf-8")
    assert [verdict.status for verdict in ss.verify_document(file)].count("refuted") == 1


def test_a_variance_may_be_asked_for_as_it_is_printed():
    assert ss.derive("D(2*X + 1)", "X ~ N(0, 3)").result == 12
    assert ss.text(ss.derive("E[D(X + 1)]", "X ~ N(0, 3); D > 0").result) == "D"
    with pytest.raises(ss.NotationError, match="D is not a known function"):
        ss.derive("D(a + 1)*E[X]", "X ~ N(a, 3)")


def test_a_power_of_a_binomial_coefficient_has_brackets():
    with ss.language("zh"):
        assert latex(read("binomial(n, k)^2")) == "(C_{n}^{k})^{2}"


def test_the_language_is_the_renderings_or_else_the_derivations_or_else_the_current_one():
    plain, own = ss.derive("E[X]", "X ~ Uniform(0, 1)"), chinese("E[X]", "X ~ Uniform(0, 1)")
    assert plain.markdown(lang="zh") == own.markdown() != plain.markdown() == own.markdown(lang="en")
    with ss.language("zh"):
        assert str(plain) == str(own)
        assert ss.text(plain.question) == "E[X]"
    for derivation in (own, pickle.loads(pickle.dumps(own))):
        assert derivation.steps[0].reason == derivation.data()["steps"][0]["reason"] == "按定义写出。"
    assert own.check().held[0].reason == "按定义写出。"
    assert plain.steps[0].reason.isascii()


def test_a_threads_language_is_its_own():
    derivation, both = ss.derive("E[X]", "X ~ Uniform(0, 1)"), Barrier(2, timeout=60)

    def shown(lang):
        with ss.language(lang):
            both.wait()
            page = derivation.latex()
            both.wait()
        return page

    with ThreadPoolExecutor(2) as pool:
        english, translated = pool.map(shown, ["en", "zh"])
    assert english.isascii() and "ctex" not in english
    assert r"{ctex}" in translated and "概率密度" in translated


def test_an_unknown_language_is_refused(capsys):
    with pytest.raises(ss.SymstatError, match="no language 'xx': use en or zh"):
        ss.derive("E[X]", "X ~ Uniform(0, 1)", lang="xx")
    assert run(["derive", "X ~ Uniform(0, 1)", "--lang", "xx"]) == 2
    assert "'en', 'zh'" in capsys.readouterr().err


@pytest.mark.parametrize("lang", TRANSLATED)
def test_each_family_and_keyword_has_a_name(lang):
    keywords = {word for f in FAMILIES for word in (*f.parameters.split(), *f.alternatives)}
    spelt = {word for word in keywords if word[1:] and word not in GREEK}
    assert (spelt | {family.name for family in FAMILIES}) - conventions_of(lang).words.keys() == set()


X, Y = [1.2, 0.7, 2.9, 1.9, 0.4, 3.3, 1.1, 2.2], [2.0, 1.1, 3.4, 3.0, 0.2, 4.8, 2.5, 2.4]
ROWS = {"x": X, "y": Y, "c": [*"abababba"], "d": [*"uuvvuvuv"]}
MODEL = "X ~ Exponential(rate=lam)"
RESULTS = {
    "facts": lambda: ss.fact_sheet("K ~ Bernoulli(p)"),
    "describe": lambda: ss.describe({"x": X, "y": Y}),
    "fit": lambda: ss.fit(MODEL, X),
    "regress": lambda: ss.regress("y = a + b*x", ROWS),
    "classify": lambda: ss.naive_bayes(ROWS, target="c").explain({"x": 1, "y": 2, "d": "u"}),
    "overbook": lambda: ss.overbook(seats=20, no_show=0.1, load=0.6, compensation=0.2),
    "power": lambda: ss.test("z", X, mean=1, sd=1).against(0.5),
    "anova": lambda: ss.test("anova", X, Y),
    "proportion": lambda: ss.test("proportion", successes=3, n=20, p=0.5),
    "chi2": lambda: ss.test("chi2", X, given=MODEL, tally=True, edges=[0, 1, 2, 9]),
    "ks": lambda: ss.test("ks", X, given="X ~ Exponential(rate=1)"),
}


@pytest.mark.parametrize("name", RESULTS)
def test_no_english_is_left_in_a_chinese_solution(name):
    def words(text):
        return set(re.findall("[A-Za-z]{2,}", re.sub(r"\{\w+\}|`.*?`", "", text)))

    page = RESULTS[name]().markdown(lang="zh")
    prose = re.sub(r"(?s)\$\$.*?\$\$|\$.*?\$", " ", page) + " ".join(re.findall(r"\\text\{(.*?)\}", page))
    borrowed = words(" ".join(text for section in sections("zh").values() for text in section.values()))
    assert words(prose) - borrowed - words(MODEL) - {"Kolmogorov", "mean", "sum"} == set()


def test_a_command_takes_the_language_and_plots_in_english(tmp_path, capsys):
    (data := tmp_path / "x.csv").write_text("\n".join(map(str, ["x", *X])))
    test = ["test", "z", str(data), "--mean", "1", "--sd", "1"]
    assert run([*test, "--lang", "zh", "--plot", str(tmp_path / "z.svg")]) == 0  # a missing glyph would warn
    shown = capsys.readouterr().out
    assert "拒绝域" in shown and "N(0, 1)" in shown
    assert run(test) == 0
    assert capsys.readouterr().out.isascii()


def test_an_output_that_cannot_hold_chinese_is_refused(monkeypatch, capsys):
    monkeypatch.setattr("sys.stdout", io.TextIOWrapper(io.BytesIO(), "cp1252"))
    assert run(["derive", "X ~ Uniform(0, 1)", "E[X]", "--lang", "zh"]) == 2
    assert "PYTHONIOENCODING" in capsys.readouterr().err


@given(st.text(alphabet="设服从，。（） x^2", max_size=400))
@settings(derandomize=True, max_examples=50, deadline=None)
def test_wrapping_keeps_each_character_and_starts_no_line_with_a_stop(paragraph):
    paragraph = "设" + re.sub(r" +(?=[，。）])", "", paragraph)
    lines = to_text([Prose([Message("text", text=paragraph * 3)])]).splitlines()
    assert "".join(lines).replace(" ", "") == paragraph.replace(" ", "") * 3
    assert not any(line[0] in "，。）" for line in lines)


def test_a_chinese_paragraph_is_wrapped_by_its_width():
    assert to_text([Prose([Message("text", text="概率" * 30)])]).splitlines() == ["概率" * 25, "概率" * 5]
