"""Ways to lay a study out, and to lose part of it. Each turns a full table of `Answers` into the one analysed."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from numpy.random import Generator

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
    return _read_once(study, pd.Series(rng.random(len(study)) < 0.5), 0, rng)


def _read_once(study: pd.DataFrame, aided: pd.Series, slower: float, rng: Generator) -> pd.DataFrame:
    """Times are skewed by reader, by case and by decision, and hard cases take longer."""
    pace = 0.4 * rng.standard_normal(study.reader.max() + 1)[study.reader] - 0.3 * study.ease
    factor = np.exp(pace + 0.5 * rng.standard_normal(len(study)) - (0.4**2 + 0.3**2 + 0.5**2) / 2)
    return study.assign(
        final=study.final.where(aided, study.initial),
        advice=study.advice.where(aided, ""),
        support=np.where(aided, "AI", "none"),
        final_seconds=factor * (MEAN_SECONDS + slower * aided),
    ).drop(columns="initial")


def new_arm_varies_in_pace(study: pd.DataFrame, rng: Generator) -> pd.DataFrame:
    """The standard deviation of its readers' log times goes from 0.4 to 0.8, and the mean time stays."""
    factor = np.exp(0.7 * rng.standard_normal(study.reader.max() + 1) - 0.7**2 / 2)[study.reader]
    return study.assign(final_seconds=study.final_seconds * np.where(study.arm == "new", factor, 1))


def a_few_of_the_new_arm_guess(study: pd.DataFrame, rng: Generator) -> pd.DataFrame:
    """In a study with 90% accuracy, one of its readers in five is right in 58% of cases and the others in 98%."""
    guesses = (rng.random(study.reader.max() + 1) < 0.2)[study.reader] & (rng.random(len(study)) < 0.5)
    answer = study.truth.mask(guesses, np.where(study.truth == "yes", "no", "yes"))
    replaced = (study.arm == "new") & (rng.random(len(study)) < 0.8)
    return study.assign(final=study.final.mask(replaced, answer))


def no_advice_on_the_hardest_fifth(study: pd.DataFrame, rng: Generator) -> pd.DataFrame:
    return study.assign(advice=study.advice.where(study.ease > study.ease.quantile(0.2), ""))


def arms_on_their_own_cases(study: pd.DataFrame, rng: Generator) -> pd.DataFrame:
    return study[(study.arm == "new") == (study.case % 2 == 0)]


def new_arm_stops_before_the_hard_cases(study: pd.DataFrame, rng: Generator) -> pd.DataFrame:
    """The cases come from easy to hard, and every other reader of the new arm stops halfway."""
    stops = (study.arm == "new") & (study.reader % 2 == 0)
    kept: pd.Series[bool] = ~stops | (study.ease > study.ease.median())
    return study[kept]


def aided_errors_left_blank(study: pd.DataFrame, rng: Generator) -> pd.DataFrame:
    """Half of the wrong final answers that had advice are not given, and neither are their times."""
    blank = (study.advice != "") & (study.final != study.truth) & (rng.random(len(study)) < 0.5)
    return study.assign(**{str(column): study[column].mask(blank) for column in study.filter(like="final")})


def new_arm_stops_before_it_tires(study: pd.DataFrame, rng: Generator) -> pd.DataFrame:
    """Everyone errs more and slows down along an order of their own. The new arm stops at 25% to 75% of it."""
    position = pd.Series(rng.random(len(study))).groupby(study.reader).rank()
    along = position / position.max()
    slips = rng.random(len(study)) < 0.3 * along**2
    tired = study.assign(
        position=position,
        final=study.final.mask(slips, np.where(study.truth == "yes", "no", "yes")),
        final_seconds=study.final_seconds * (1 + along),
    )
    last = rng.uniform(0.25, 0.75, study.reader.max() + 1)[study.reader]
    kept: pd.Series[bool] = (study.arm != "new") | (along <= last)
    return tired[kept]


def half_stop_early(study: pd.DataFrame, rng: Generator) -> pd.DataFrame:
    """Everyone has the same order, and every other reader stops somewhere along it."""
    last_case = rng.uniform(0.1, 1, study.reader.max() + 1) * study.case.max()
    kept: pd.Series[bool] = (study.reader % 2 == 0) | (study.case <= last_case[study.reader])
    return study[kept]


def weakest_third_stop(study: pd.DataFrame, rng: Generator) -> pd.DataFrame:
    """Each reader has an order of their own, and the weakest stop after a third of it."""
    position = pd.Series(rng.random(len(study))).groupby(study.reader).rank()
    stays = study.ability > study.ability.quantile(1 / 3)
    return study.assign(position=position)[stays | (position <= position.max() / 3)]


def sparse(study: pd.DataFrame, rng: Generator) -> pd.DataFrame:
    """Each reader has a random tenth of the cases."""
    return study[rng.random(len(study)) < 0.1]


def few_experts(study: pd.DataFrame, rng: Generator) -> pd.DataFrame:
    return study.assign(group=np.where(study.reader < 5, "few", "many"))


def half_hardly_listen(study: pd.DataFrame, rng: Generator) -> pd.DataFrame:
    deaf = study.reader % 2 == 0
    final = study.final.mask(deaf & (rng.random(len(study)) < 0.8), study.initial)
    return study.assign(final=final, group=np.where(deaf, "deaf", "listening"))


def a_rare_kind_of_case(study: pd.DataFrame, rng: Generator) -> pd.DataFrame:
    return study.assign(group=np.where(study.case % 6 == 0, "few", "many"))
