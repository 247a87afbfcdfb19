"""`symstat test`."""

from fractions import Fraction
from typing import TYPE_CHECKING, Any

import click

from symstat import worker
from symstat.cli.output import reported, timeout_option

if TYPE_CHECKING:
    from symstat.data.result import Result


def _numbers(context: click.Context, option: click.Parameter, text: str | None) -> Any:
    """A number, a list of them with commas, or a table with semicolons between its rows."""

    def number(word: str) -> float:
        return float(Fraction(*map(int, word.split("/", 1)))) if "/" in word else float(word)

    if text is None:
        return None
    try:
        rows = [[*map(number, row.split(","))] for row in text.split(";")]
    except (ValueError, ArithmeticError):
        raise click.BadParameter(f"{text!r} is not a list of numbers, such as 1/2,0.3,0.2") from None
    return rows if len(rows) > 1 else rows[0] if len(rows[0]) > 1 else rows[0][0]


@click.command()
@click.argument("kind")
@click.argument("files", nargs=-1)
@click.option("--column", multiple=True, help="A column to read. Repeat it for several samples.")
@click.option("--by", help="The column that names each row's group, or each count's cell.")
@click.option("--mean", type=float, help="The claimed mean, or difference of two means.")
@click.option("--sd", type=float, help="The known standard deviation.")
@click.option("--sd2", type=float, help="That of the second sample.")
@click.option("--var", type=float, help="The claimed variance.")
@click.option("--ratio", type=float, help="The claimed ratio of two variances.  [default: 1]")
@click.option("--p", callback=_numbers, metavar="NUMBER", help="The claimed proportion.")
@click.option("--success", help="The outcome that is a success, if the trials are not 0 and 1.")
@click.option("--successes", type=int, help="Their number in --n trials, in place of a file.")
@click.option(
    "--probs", callback=_numbers, metavar="LIST", help="The cells' probabilities, as in 1/2,1/4,1/4."
)
@click.option("--given", help='The claimed law, as in "X ~ Poisson(lam)". Its symbols are estimated.')
@click.option("--edges", callback=_numbers, metavar="LIST", help="The edges of the cells, for that law.")
@click.option("--tally", is_flag=True, help="The rows are observations to count, and not counts.")
@click.option("--simulations", type=int, help="For ks with estimated parameters.  [default: 999]")
@click.option("--seed", type=int, help="Of those simulations.  [default: 0]")
@click.option(
    "--alternative",
    type=click.Choice(["two-sided", "less", "greater"]),
    default="two-sided",
    show_default=True,
)
@click.option("--alpha", type=float, default=0.05, show_default=True, help="The significance level.")
@click.option("--effect", type=float, help="For the power: the true value less the claimed one.")
@click.option("--true", callback=_numbers, metavar="LIST", help="For the power: the true value or values.")
@click.option("--n", callback=_numbers, metavar="NUMBER", help="The sample size, with no file.")
@click.option("--n2", type=int, help="That of the second sample, if it differs.")
@click.option("--power", type=float, help="Find the least sample size that has this power.")
@timeout_option
@reported
def test(kind: str, files: tuple[str, ...], **options: Any) -> "Result":
    """Test a hypothesis on the data in FILES ("-" is standard input); or, with none, plan a test.

    KIND is z, t, z2, t2, welch, paired, variance, f, proportion, anova, chi2, independence or ks.

    \b
    symstat test z weights.csv --mean 0.5 --sd 0.015 -o solution.tex
    symstat test welch yields.csv --column yield --by field
    symstat test ks waits.csv --given "X ~ Exponential(scale=theta)"
    symstat test t --effect 0.01 --sd 0.015 --power 0.9
    """
    with worker.quick_imports():
        from symstat.data import testing

    options = {
        word: value for word, value in options.items() if value is not False and value not in (None, ())
    }
    supposed = {word: options.pop(word) for word in ("effect", "true", "power") if word in options}
    if not files and "successes" not in options:
        if not supposed:
            raise click.UsageError("give a file of data; or, to plan a test, --effect or --true")
        return testing.plan(kind, **options, **supposed)
    outcome = testing.test(kind, *files, **options)
    return outcome.against(**supposed) if supposed else outcome
