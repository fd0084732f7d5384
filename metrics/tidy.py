"""The results of several analyses as one table: what `results.csv` holds."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import pandas as pd

from metrics.caveats import Caveat
from metrics.results import NUMBERS, Findings, Result, group_name
from metrics.verdicts import Judgement

COLUMNS = ("analysis", "group", "metric", *NUMBERS, "n", "method", "note", "verdict")


def tidy(findings: Mapping[str, Findings], judgements: Sequence[Judgement] = ()) -> pd.DataFrame:
    """A result that the plan tests has its verdict, and its sides in the plan's order."""
    judged = {id(each.source): each for each in judgements}
    rows = []
    for analysis, found in findings.items():
        for result in found.results:
            verdict = ""
            if judgement := judged.get(id(result)):
                result, verdict = _with_grounds(judgement), judgement.verdict.value
            name = analysis, group_name(result.group), result.id
            numbers = result.estimate, result.low, result.high, result.p_value, result.n
            rows.append((*name, *numbers, result.method, result.notes, verdict))
    return pd.DataFrame(rows, columns=list(COLUMNS)).astype(dict.fromkeys(NUMBERS, "float64") | {"n": "Int64"})


def _with_grounds(judgement: Judgement) -> Result:
    """The plan's own correction takes the place of the one over the analysis's comparisons."""
    caveats = tuple(caveat for caveat in judgement.result.caveats if caveat.code != "holm")
    if judgement.holm_p is not None and judgement.family_size > 1:
        text = f"Holm p = {judgement.holm_p:.4g} in the stated plan’s family of {judgement.family_size}"
        caveats = (Caveat("holm", text), *caveats)
    result = replace(judgement.result, caveats=caveats).with_caveats(judgement.blanks, *judgement.obstacles)
    if judgement.endpoint.robust and not judgement.obstacles:
        return result.with_caveats(Caveat("judged_on", f"the verdict also rests on {judgement.evidence.id}"))
    return result
