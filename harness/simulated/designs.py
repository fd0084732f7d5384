"""Ways to lay a study out, and to lose part of it. Each turns a full table of `Answers` into the one analysed.

Tests and published figures depend on the exact values, so keep the order of the random draws.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from numpy.random import Generator
from numpy.typing import NDArray

Change = Callable[[pd.DataFrame, Generator], pd.DataFrame]
MEAN_SECONDS = 30.0


def arms(new_readers: int, *, slower: float = 0) -> Change:
    """The first readers have the advice from the start, and the others read unaided."""

    def change(study: pd.DataFrame, rng: Generator) -> pd.DataFrame:
        new = study.reader < new_readers
        return _read_once(study, new, slower, rng).assign(arm=np.where(new, "new", "control"))

    return change


def withheld(study: pd.DataFrame, rng: Generator) -> pd.DataFrame:
    """One arm, in which each reader has the advice on a random half of the cases."""
    aided = pd.Series(rng.random(len(study)) < 0.5)
    return _read_once(study, aided, 0, rng)


def _read_once(study: pd.DataFrame, aided: pd.Series, slower: float, rng: Generator) -> pd.DataFrame:
    """Times are skewed by reader, by case and by decision, and hard cases take longer."""
    of_reader = 0.4 * rng.standard_normal(_reader_count(study))[study.reader]
    of_decision = 0.5 * rng.standard_normal(len(study))
    variance = 0.4**2 + 0.3**2 + 0.5**2
    # Less half the variance, so that the factor's mean is 1.
    factor = np.exp(of_reader - 0.3 * study.ease + of_decision - variance / 2)
    return study.assign(
        final=study.final.where(aided, study.initial),
        advice=study.advice.where(aided, ""),
        support=np.where(aided, "AI", "none"),
        final_seconds=factor * (MEAN_SECONDS + slower * aided),
    ).drop(columns="initial")


def new_arm_varies_in_pace(study: pd.DataFrame, rng: Generator) -> pd.DataFrame:
    """The standard deviation of its readers' log times goes from 0.4 to 0.8, and the mean time stays."""
    factor = np.exp(0.7 * rng.standard_normal(_reader_count(study)) - 0.7**2 / 2)[study.reader]
    return study.assign(final_seconds=study.final_seconds * np.where(study.arm == "new", factor, 1))


def a_few_of_the_new_arm_guess(study: pd.DataFrame, rng: Generator) -> pd.DataFrame:
    """In a study with 90% accuracy, one of its readers in five is right in 58% of cases and the others in 98%."""
    guesses = (rng.random(_reader_count(study)) < 0.2)[study.reader]
    guessed_wrong = guesses & (rng.random(len(study)) < 0.5)
    answer = study.truth.mask(guessed_wrong, _wrong_answers(study))
    replaced = (study.arm == "new") & (rng.random(len(study)) < 0.8)
    return study.assign(final=study.final.mask(replaced, answer))


def no_advice_on_the_hardest_fifth(study: pd.DataFrame, rng: Generator) -> pd.DataFrame:
    easy_enough = study.ease > study.ease.quantile(0.2)
    return study.assign(advice=study.advice.where(easy_enough, ""))


def arms_on_their_own_cases(study: pd.DataFrame, rng: Generator) -> pd.DataFrame:
    """The new arm has the even cases, and the control arm the odd ones."""
    in_new_arm = study.arm == "new"
    is_even_case = study.case % 2 == 0
    return study[in_new_arm == is_even_case]


def new_arm_stops_before_the_hard_cases(study: pd.DataFrame, rng: Generator) -> pd.DataFrame:
    """The cases come from easy to hard, and every other reader of the new arm stops halfway."""
    stops = (study.arm == "new") & (study.reader % 2 == 0)
    kept: pd.Series[bool] = ~stops | (study.ease > study.ease.median())
    return study[kept]


def aided_errors_left_blank(study: pd.DataFrame, rng: Generator) -> pd.DataFrame:
    """Half of the wrong final answers that had advice are not given, and neither are their times."""
    aided_error = (study.advice != "") & (study.final != study.truth)
    blank = aided_error & (rng.random(len(study)) < 0.5)
    with_blanks = study.copy()
    for column in study.filter(like="final").columns:
        with_blanks[column] = study[column].mask(blank)
    return with_blanks


def new_arm_stops_before_it_tires(study: pd.DataFrame, rng: Generator) -> pd.DataFrame:
    """Everyone errs more and slows down along an order of their own. The new arm stops at 25% to 75% of it."""
    position = _random_positions(study, rng)
    share_done = position / position.max()
    slips = rng.random(len(study)) < 0.3 * share_done**2
    tired = study.assign(
        position=position,
        final=study.final.mask(slips, _wrong_answers(study)),
        final_seconds=study.final_seconds * (1 + share_done),
    )
    stops_at = rng.uniform(0.25, 0.75, _reader_count(study))[study.reader]
    kept: pd.Series[bool] = (study.arm != "new") | (share_done <= stops_at)
    return tired[kept]


def half_stop_early(study: pd.DataFrame, rng: Generator) -> pd.DataFrame:
    """Everyone has the same order, and every other reader stops somewhere along it."""
    last_case = rng.uniform(0.1, 1, _reader_count(study)) * study.case.max()
    kept: pd.Series[bool] = (study.reader % 2 == 0) | (study.case <= last_case[study.reader])
    return study[kept]


def weakest_third_stop(study: pd.DataFrame, rng: Generator) -> pd.DataFrame:
    """Each reader has an order of their own, and the weakest stop after a third of it."""
    position = _random_positions(study, rng)
    stays = study.ability > study.ability.quantile(1 / 3)
    in_first_third = position <= position.max() / 3
    return study.assign(position=position)[stays | in_first_third]


def sparse(study: pd.DataFrame, rng: Generator) -> pd.DataFrame:
    """Each reader has a random tenth of the cases."""
    return study[rng.random(len(study)) < 0.1]


def few_experts(study: pd.DataFrame, rng: Generator) -> pd.DataFrame:
    return study.assign(group=np.where(study.reader < 5, "few", "many"))


def half_hardly_listen(study: pd.DataFrame, rng: Generator) -> pd.DataFrame:
    deaf = study.reader % 2 == 0
    ignored_advice = deaf & (rng.random(len(study)) < 0.8)
    final = study.final.mask(ignored_advice, study.initial)
    return study.assign(final=final, group=np.where(deaf, "deaf", "listening"))


def a_rare_kind_of_case(study: pd.DataFrame, rng: Generator) -> pd.DataFrame:
    return study.assign(group=np.where(study.case % 6 == 0, "few", "many"))


def _reader_count(study: pd.DataFrame) -> int:
    return int(study.reader.max()) + 1


def _wrong_answers(study: pd.DataFrame) -> NDArray[Any]:
    return np.where(study.truth == "yes", "no", "yes")


def _random_positions(study: pd.DataFrame, rng: Generator) -> "pd.Series[float]":
    """Each row's position, from 1, in an order that is drawn for each reader."""
    return pd.Series(rng.random(len(study))).groupby(study.reader).rank()
