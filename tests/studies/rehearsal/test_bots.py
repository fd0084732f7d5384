import numpy as np
from hypothesis import HealthCheck, given, settings

from studies.protocol.plan import draw_plan
from studies.protocol.submissions import Submission
from studies.protocol.validation import errors_in
from studies.protocol.visible import visible_at
from studies.rehearsal.running import bots_for
from tests.studies.protocol.designs import protocol_of, protocols


def take(protocol, bot):
    """Each step with the answer that the bot gave, which the server would have accepted."""
    steps, turns = draw_plan(protocol, "", bot.number).steps, {}
    bot.steps = {step.index: step for step in steps}
    for step in steps:
        earlier = turns.setdefault(step.turn, {})
        content = visible_at(protocol, step, dict(earlier)).content
        values = Submission.model_validate(bot.submission(content)).values
        assert errors_in(protocol.definition, step, content["questions"], values) == {}
        if step.is_read:
            earlier[step.key] = values
        yield step, values


@settings(max_examples=25, suppress_health_check=list(HealthCheck))
@given(protocols())
def test_bots_can_take_any_valid_study_and_the_same_seed_gives_the_same_answers(protocol):
    first, again = ([list(take(protocol, bot)) for bot in bots_for(protocol, 3, 1)] for _ in range(2))
    assert first == again


def test_bots_differ_in_skill_and_in_following_advice():
    rows = [{"case": str(n), "truth": "yes", "advice": "no", "image": "a.png"} for n in range(150)]
    protocol = protocol_of({"name": "a", "title": "A", "consent": "c", "seed": 1, "tasks": [{"question": "?"}]}, rows)
    bots = bots_for(protocol, 20, 0)
    right = np.array([[values["answer"] == "yes" for _, values in take(protocol, bot)] for bot in bots])
    initial, final = right[:, ::2].mean(axis=1), right[:, 1::2].mean(axis=1)
    assert np.corrcoef(initial, [bot.reader.skill for bot in bots])[0, 1] > 0.7
    assert np.corrcoef(1 - final / initial, [bot.reader.readiness for bot in bots])[0, 1] > 0.7
